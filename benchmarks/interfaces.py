"""Seconds for a whole program through each interface: ``python benchmarks/interfaces.py``.

Every interface trains the same model, so the differences between them are what starting, saving and reporting cost.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Any

# input: environment, zoo entry
INPUTS: dict[str, tuple[str, dict[str, Any]]] = {
    "3 features, 1 env": ("Pendulum-v1", {"policy": "MlpPolicy", "n_timesteps": 8192, "n_envs": 1, "n_steps": 2048}),
    "210x160, 8 envs": (
        "SpaceInvadersNoFrameskip-v4",
        {"policy": "CnnPolicy", "n_timesteps": 512, "n_envs": 8, "n_steps": 32, "n_epochs": 1},
    ),
}
SCRIPT = """
import ale_py, json
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
{imports}
entry = json.load(open("entry.yml"))["default"]
steps, envs = entry.pop("n_timesteps"), make_vec_env("{env}", entry.pop("n_envs"))
{algorithm}(env=envs, **entry).learn(steps, {callback}).save("model")
"""


def commands(env: str) -> dict[str, tuple[list[str], list[str]]]:
    """For each interface, the unshaped program and the shaped one."""

    def script(algorithm: str = "PPO", callback: str = "None", imports: str = "from sb3_vinrs import *") -> list[str]:
        return [sys.executable, "-c", SCRIPT.format(env=env, algorithm=algorithm, callback=callback, imports=imports)]

    task = ["--env", env, "--conf-file", "entry.yml"]
    zoo = [sys.executable, "-m", "rl_zoo3.train", *task, "--eval-freq", "-1", "--algo"]
    compare = [str(Path(sysconfig.get_path("scripts"), "sb3-vinrs")), "compare", *task, "--seeds", "1", "--algos"]
    return {
        "import": ([sys.executable, "-c", "import stable_baselines3"], [sys.executable, "-c", "import sb3_vinrs"]),
        "class": (script(imports=""), script(algorithm="PPOVINRS")),
        "callback": (script(imports=""), script(callback="VINRSShapingCallback()")),
        "zoo": ([*zoo, "ppo"], [*zoo, "ppo_vinrs"]),
        "compare": ([*compare, "ppo"], [*compare, "ppo_vinrs"]),
    }


def seconds(command: list[str], entry: dict[str, Any]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "entry.yml").write_text(json.dumps({"default": entry, "atari": entry}))
        started, variables = time.perf_counter(), os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return time.perf_counter() - started


def main() -> None:
    print("| input | interface | unshaped, s | shaped, s |", "|---" * 4 + "|", sep="\n")
    for name, (env, entry) in INPUTS.items():
        for interface, (plain, shaped) in commands(env).items():
            print(f"| {name} | {interface} | {seconds(plain, entry):.1f} | {seconds(shaped, entry):.1f} |", flush=True)


if __name__ == "__main__":
    main()
