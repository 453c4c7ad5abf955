"""The unmodified zoo, run as a user runs it: in a new interpreter and another folder."""

import re
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import optuna
import pytest
import yaml

import sb3_vinrs.envs.minatar  # noqa: F401
from sb3_vinrs import PPOVINRS, register
from sb3_vinrs.experiments.manager import EntryManager, read_entry
from sb3_vinrs.zoo.configs import delayed, ppo_vinrs

SMALL = ["-n", "128", "--eval-freq", "-1", "-params", "n_envs:2", "n_steps:32", "batch_size:32", "n_epochs:1"]


def python(folder, *args):
    finished = subprocess.run([sys.executable, *args], cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout + finished.stderr


def zoo(folder, script, env, *args):
    return python(folder, "-m", f"rl_zoo3.{script}", "--algo", "ppo_vinrs", "--env", env, *args)


@pytest.mark.slow
def test_train_resume_and_enjoy(tmp_path):
    env = "sb3_vinrs/FourRooms-v0"
    assert "graph_nodes" in zoo(tmp_path, "train", env, "--vec-env", "subproc", *SMALL, "alpha:0.8")
    first = tmp_path / "logs/ppo_vinrs/sb3_vinrs-FourRooms-v0_1/sb3_vinrs-FourRooms-v0.zip"
    zoo(tmp_path, "train", env, "-i", str(first), *SMALL)
    shaping = PPOVINRS.load(str(first).replace("v0_1", "v0_2")).shaping
    assert shaping.settings.alpha == 0.8
    assert shaping.shaper.graph.nodes["visits"].sum() == 256
    assert "Episode Reward" in zoo(tmp_path, "enjoy", env, "-f", "logs", "--no-render", "-n", "1001")


@pytest.mark.slow
def test_the_callback_key_shapes_stock_ppo(tmp_path):
    entry = "{policy: MlpPolicy, n_timesteps: 128, callback: [{sb3_vinrs.VINRSShapingCallback: {exploration: 0}}]}"
    (tmp_path / "mine.yml").write_text(f"CartPole-v1: {entry}")
    stock = ["-m", "rl_zoo3.train", "--algo", "ppo", "--env", "CartPole-v1", "--conf-file", "mine.yml"]
    assert re.search(r"bonus_weight +\| 0 ", python(tmp_path, *stock, *SMALL))


@pytest.mark.slow
def test_optimize_searches_the_shaping_keywords_from_a_users_config(tmp_path):
    (tmp_path / "mine.yml").write_text("CartPole-v1: {policy: MlpPolicy, n_timesteps: 64, fit_steps: 1}")
    search = [
        "-optimize",
        "--n-trials",
        "1",
        "--no-optim-plots",
        "--storage",
        "sqlite:///study.db",
        "--study-name",
        "s",
    ]
    printed = zoo(tmp_path, "train", "CartPole-v1", "--conf-file", "mine.yml", "--seed", "1", *search)
    assert "Loading hyperparameters from: mine.yml" in printed
    (trial,) = optuna.load_study(study_name="s", storage=f"sqlite:///{tmp_path}/study.db").trials
    assert trial.state == optuna.trial.TrialState.COMPLETE

    from rl_zoo3.hyperparams_opt import HYPERPARAMS_CONVERTER

    register()
    model = PPOVINRS("MlpPolicy", "CartPole-v1", **HYPERPARAMS_CONVERTER["ppo_vinrs"](trial.params))
    for name in ("alpha", "eta", "vi_iterations", "train_every", "exploration"):
        assert getattr(model.shaping.settings, name) == trial.params[name]


def test_the_start_up_hook_imports_nothing_heavy(tmp_path):
    modules = python(tmp_path, "-c", "import sys; print(*sys.modules)").split()
    assert "_sb3_vinrs_hook" in modules
    assert not {"torch", "numpy", "gymnasium", "sb3_vinrs"} & set(modules)


@pytest.mark.slow
def test_a_broken_plugin_leaves_the_zoo_working(tmp_path):
    script = "import sys; sys.modules['sb3_vinrs'] = None; import rl_zoo3.train as t; print(sorted(t.ALGOS))"
    printed = python(tmp_path, "-c", script)
    assert "'ppo'" in printed and "'ppo_vinrs'" not in printed and "could not register" in printed


def test_the_zoos_tuning_is_inherited_and_never_used_up():
    register()
    assert read_entry("ppo_vinrs", "Pendulum-v1", None) == read_entry("ppo", "Pendulum-v1", None)
    assert read_entry("a2c_vinrs", "Acrobot-v1", None) == read_entry("a2c", "Acrobot-v1", None)
    ppo_vinrs.hyperparams["default"].clear()
    assert ppo_vinrs.hyperparams["default"]


def test_delayed_tasks_have_the_settings_of_the_ordinary_ones():
    for name, entry in delayed.hyperparams.items():
        assert entry == ppo_vinrs.hyperparams[name] | {"env_wrapper": entry["env_wrapper"]}


def shipped_entries():
    stand_ins = {"default": "Hopper-v5", "atari": "PongNoFrameskip-v4"}
    for file in sorted(Path(__file__).parents[1].glob("hyperparams/*.yml")):
        for name, entry in yaml.safe_load(file.read_bytes()).items():
            algo = "a2c_vinrs" if file.stem == "a2c_vinrs" else "ppo_vinrs"
            yield pytest.param(algo, stand_ins.get(name, name), entry, id=f"{file.stem}-{name}")


@pytest.mark.parametrize(("algo", "env", "entry"), list(shipped_entries()))
def test_every_shipped_entry_trains(algo, env, entry, tmp_path):
    register()
    small = {"n_envs": 2, "n_steps": 8} | ({"batch_size": 16, "n_epochs": 1} if algo == "ppo_vinrs" else {})
    model, _ = EntryManager(algo, env, entry | small, str(tmp_path)).setup_experiment()
    assert model.learn(32).shaping.shaper.graph.n_edges > 0


def test_each_of_our_environments_has_an_entry():
    assert {name for name in gym.registry if name.startswith("sb3_vinrs/")} <= ppo_vinrs.hyperparams.keys()
