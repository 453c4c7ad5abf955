"""Opens a saved model together with the environment that it was trained on."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import yaml
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.utils import check_for_correct_spaces
from stable_baselines3.common.vec_env import VecEnv, unwrap_vec_normalize

from sb3_vinrs.algorithms import A2CVINRS, PPOVINRS, ShapedAlgorithm
from sb3_vinrs.experiments.errors import UsageError, one_line
from sb3_vinrs.experiments.manager import EntryManager, env_spec, import_packages


def _zoo_files(model_file: Path, env: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The command line and the hyperparameters that the zoo keeps in a folder beside its models."""
    found = sorted(model_file.parent.glob("*/args.yml"))
    if not found:
        return {}, {}
    # The zoo writes Python objects into these files. They are as trusted as the model, which holds pickles too.
    args, entry = (dict(yaml.unsafe_load(found[0].with_name(name).read_bytes())) for name in ("args.yml", "config.yml"))
    return (args, entry) if env in (None, args["env"]) else ({}, entry)


def open_run(
    model_file: Path, env: str | None, env_kwargs: dict[str, Any], gym_packages: list[str]
) -> tuple[ShapedAlgorithm, VecEnv]:
    if not model_file.is_file():
        raise UsageError(f"there is no file {model_file}")
    args, entry = _zoo_files(model_file, env)
    env = env or args.get("env")
    if env is None:
        raise UsageError(f"{model_file} was not saved by the zoo, so name its environment with --env")
    import_packages([*args.get("gym_packages", []), *gym_packages])
    env_spec(env)
    env_kwargs = (args.get("env_kwargs") or entry.get("env_kwargs", {})) | env_kwargs
    entry |= {"n_timesteps": 1, "env_kwargs": env_kwargs}
    try:
        saved = load_from_zip_file(model_file, device="cpu")[0] or {}
        model = (PPOVINRS if "clip_range" in saved else A2CVINRS).load(model_file, device="cpu")
        with redirect_stdout(io.StringIO()):
            vec_env, _ = EntryManager("ppo", env, entry, trained_agent=str(model_file)).single_env()
        check_for_correct_spaces(vec_env, model.observation_space, model.action_space)
    except Exception as error:  # The file and the environment are the user's.
        raise UsageError(f"cannot open {model_file} on {env}: {one_line(error)[:300]}") from error
    if (normalizer := unwrap_vec_normalize(vec_env)) is not None:
        normalizer.training = False
    return model, vec_env
