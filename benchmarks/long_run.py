"""Memory and speed over 5M steps: ``python benchmarks/long_run.py``.

CartPole's states never repeat, so the graph fills at once and then evicts on every rollout. PPO and the fits are cut
down to keep the run short.
"""

import time

import psutil
import torch as th
from stable_baselines3.common.env_util import make_vec_env

from sb3_vinrs import PPOVINRS

PARTS, STEPS_A_PART = 10, 500_000


def main() -> None:
    th.set_num_threads(1)
    env = make_vec_env("CartPole-v1", 32, seed=0)
    model = PPOVINRS("MlpPolicy", env, n_steps=64, batch_size=2048, n_epochs=1, fit_steps=2, seed=0, device="cpu")
    print("| steps | steps per CPU second | resident MB |", "|---|---|---|", sep="\n")
    for _ in range(PARTS):
        steps, started = model.num_timesteps, time.process_time()
        model.learn(STEPS_A_PART, reset_num_timesteps=False)
        rate = (model.num_timesteps - steps) / (time.process_time() - started)
        print(f"| {model.num_timesteps} | {rate:.0f} | {psutil.Process().memory_info().rss / 1e6:.0f} |", flush=True)


if __name__ == "__main__":
    main()
