"""Memory and speed along a run: ``python benchmarks/long_run.py CASE``.

States never repeat in either task, so the graph fills and then evicts on every rollout. On CartPole, PPO and the fits
are cut down so that 5M steps take minutes.
"""

import argparse
import io
import resource
import tempfile
import time
from contextlib import redirect_stdout
from typing import Any

import psutil
import torch as th

from sb3_vinrs import register
from sb3_vinrs.experiments.manager import EntryManager, read_entry

_CUT_DOWN = {"n_envs": 32, "n_steps": 64, "batch_size": 2048, "n_epochs": 1, "fit_steps": 2}
# case: algorithm, environment, changes to our zoo entry, steps a row, rows
CASES: dict[str, tuple[str, str, dict[str, Any], int, int]] = {
    "CartPole": ("ppo_vinrs", "CartPole-v1", _CUT_DOWN | {"learning_rate": 3e-4, "clip_range": 0.2}, 500_000, 10),
    "Pong": ("ppo_vinrs", "PongNoFrameskip-v4", {}, 8192, 7),
    "Pong-unshaped": ("ppo", "PongNoFrameskip-v4", {}, 8192, 2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    algo, env, changes, steps_a_row, rows = CASES[parser.parse_args().case]
    register()
    th.set_num_threads(1)
    entry = read_entry("ppo_vinrs", env, None) | changes
    with tempfile.TemporaryDirectory() as folder:
        with redirect_stdout(io.StringIO()):
            model: Any = EntryManager(algo, env, entry, folder, seed=0, device="cpu").setup_experiment()[0]  # type: ignore[index]
        print("| steps | steps per CPU second | resident MB | peak MB |", "|---" * 4 + "|", sep="\n")
        for _ in range(rows):
            steps, started = model.num_timesteps, time.process_time()
            model.learn(steps_a_row, reset_num_timesteps=False)
            rate = (model.num_timesteps - steps) / (time.process_time() - started)
            resident = psutil.Process().memory_info().rss / 1e6
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6  # Linux counts it in KiB.
            print(f"| {model.num_timesteps} | {rate:.0f} | {resident:.0f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
