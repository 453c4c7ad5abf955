"""Steps per second against the unshaped algorithm: ``python benchmarks/overhead.py [CASE ...]``.

The two models take turns, on one thread, after a warm-up in which the shaper sees rewards and its graph fills.
"""

import argparse
import io
import tempfile
import time
from contextlib import redirect_stdout
from typing import Any

import torch as th

from sb3_vinrs import VINRSShapingCallback, register
from sb3_vinrs.baselines import PPOGCN
from sb3_vinrs.experiments.manager import EntryManager, read_entry
from sb3_vinrs.settings import Settings

# case: algorithm, environment, changes to our zoo entry, steps of warm-up, steps a turn
CASES: dict[str, tuple[str, str, dict[str, Any], int, int]] = {
    "FourRooms": ("ppo", "sb3_vinrs/FourRooms-v0", {}, 8192, 4096),
    "DoorKey-6x6": ("ppo", "MiniGrid-DoorKey-6x6-v0", {}, 8192, 2048),
    "CartPole": ("ppo", "CartPole-v1", {}, 8192, 2048),
    "MountainCar": ("ppo", "MountainCar-v0", {}, 8192, 2048),
    # By then the fits have thinned out.
    "FourRooms-later": ("ppo", "sb3_vinrs/FourRooms-v0", {}, 65536, 4096),
    "DoorKey-6x6-later": ("ppo", "MiniGrid-DoorKey-6x6-v0", {}, 65536, 4096),
    "CartPole-later": ("ppo", "CartPole-v1", {}, 65536, 4096),
    "MountainCar-later": ("ppo", "MountainCar-v0", {}, 65536, 4096),
    "CartPole-64-envs-later": ("ppo", "CartPole-v1", {"n_envs": 64, "n_steps": 128, "n_epochs": 4}, 65536, 8192),
    "CartPole-A2C-later": ("a2c", "CartPole-v1", {}, 65536, 4000),
    "Hopper": ("ppo", "Hopper-v5", {}, 32768, 2048),
    "Pong": ("ppo", "PongNoFrameskip-v4", {"graph_size": 4096}, 4096, 1024),
    # The VIN-RS paper's Table 1, with Table 2's alpha. Neither method keeps its graph.
    "Pong-paper": ("ppo", "PongNoFrameskip-v4", {"preset": "paper", "alpha": 0.9}, 1024, 1024),
    "Pong-GCN": ("ppo", "PongNoFrameskip-v4", dict(PPOGCN.shaping_defaults, alpha=0.9), 1024, 1024),
}


def measure(case: str, device: str, turns: int) -> str:
    algo, env, changes, warm_up, steps = CASES[case]
    entry = read_entry(f"{algo}_vinrs", env, None) | changes
    shaping = VINRSShapingCallback(**{key: entry.pop(key) for key in Settings.keywords() & entry.keys()})
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        managers = [EntryManager(algo, env, entry, folder, device=device) for _ in range(2)]
        plain, shaped = (manager.setup_experiment()[0] for manager in managers)  # type: ignore[index]
        plain.learn(steps)
        shaped.learn(warm_up, shaping)
        seconds, warming_up = [0.0, 0.0], shaping.seconds
        for _ in range(turns):
            for side, (model, callback) in enumerate([(plain, None), (shaped, shaping)]):
                started = time.perf_counter()
                model.learn(steps, callback, reset_num_timesteps=False)
                seconds[side] += time.perf_counter() - started
    assert shaping.shaper is not None
    metrics, (plain_rate, shaped_rate) = shaping.shaper.metrics, (turns * steps / spent for spent in seconds)
    # On Atari, two models' speeds can differ by more than shaping costs.
    share = (shaping.seconds - warming_up) / seconds[1]
    return (
        f"| {case} | {plain_rate:.0f} | {shaped_rate:.0f} | {shaped_rate / plain_rate:.2f} "
        f"| {share:.1%} | {metrics['graph_nodes']} | {metrics['advice_weight']:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    register()
    th.set_num_threads(1)
    print("| case | unshaped steps/s | shaped steps/s | ratio | time in shaping | graph nodes | advice weight |")
    print("|---" * 7 + "|")
    for case in args.cases:
        print(measure(case, args.device, args.turns), flush=True)


if __name__ == "__main__":
    main()
