"""The zoo's PPO entries, with those tuned for MuJoCo -v4 also serving -v5, for which it has none."""

from pathlib import Path

import rl_zoo3
import yaml

hyperparams = yaml.safe_load((Path(rl_zoo3.__file__).parent / "hyperparams" / "ppo.yml").read_bytes())
for robot in ("Hopper", "Walker2d", "HalfCheetah", "Ant"):
    hyperparams[f"{robot}-v5"] = hyperparams[f"{robot}-v4"]
hyperparams["sb3_vinrs/SparseHalfCheetah-v0"] = hyperparams["HalfCheetah-v4"]
