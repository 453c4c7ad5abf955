"""The GCN's potential on PointMassMaze for several values of eta: ``python -m benchmarks.eta``.

This is Figure 2 of the GCN paper, which says that a larger eta brings out the walls. If so, the potential should come
to rank the cells as the path round the wall does, and less as the straight distance does.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import torch as th
from scipy.stats import spearmanr

from sb3_vinrs.baselines import PPOGCN
from sb3_vinrs.envs.board import GOAL, WALL
from sb3_vinrs.envs.distances import expert_potential, l2_potential
from sb3_vinrs.envs.point_mass import PointMassMaze
from sb3_vinrs.experiments.style import panels

ETAS, FIRST_SEED = [0.0, 10.0, 100.0, 1000.0, 10_000.0], 100
STEPS, GRADIENT_STEPS = 8192, 2048  # By then the loss has levelled off.
BOARD = PointMassMaze()
OPEN = (BOARD.tiles != WALL) & (BOARD.tiles != GOAL)
POSITIONS = BOARD.observe(np.argwhere(OPEN))
RANKINGS = {"path": expert_potential(BOARD)(np.flatnonzero(OPEN)), "straight": l2_potential(BOARD)(POSITIONS)}


def fitted_potential(eta: float, seed: int) -> tuple[np.ndarray, int]:
    """At each open cell, after a fit to one rollout of the untrained policy; and the goals in that rollout."""
    settings = {"n_steps": STEPS, "batch_size": STEPS, "n_epochs": 1, "policy_kwargs": {"log_std_init": 1.0}}
    settings |= {"eta": eta, "fit_steps": GRADIENT_STEPS * 1024 // STEPS}
    model = PPOGCN("MlpPolicy", "sb3_vinrs/PointMassMaze-v0", seed=seed, device="cpu", **settings).learn(STEPS)
    shaper = model.shaping.shaper
    assert shaper is not None
    return shaper.evaluate(POSITIONS).value, int((shaper.graph.edges["reward"] > 0).sum())


def draw(potentials: dict[float, np.ndarray], path: Path) -> None:
    with panels(path, len(potentials), (2.8, 2.3)) as (figure, all_axes):
        for axes, (eta, potential) in zip(all_axes, potentials.items(), strict=True):
            heat = np.full(OPEN.shape, np.nan)
            heat[OPEN] = potential
            figure.colorbar(axes.imshow(heat), ax=axes, shrink=0.8)
            axes.set_title(f"eta = {eta:g}")
            axes.set_axis_off()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--output", type=Path, default=Path("comparison/eta"))
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    th.set_num_threads(1)

    rows = []
    potentials: dict[float, list[np.ndarray]] = {eta: [] for eta in ETAS}
    for seed in range(FIRST_SEED, FIRST_SEED + args.seeds):
        for eta in ETAS:
            potential, goals = fitted_potential(eta, seed)
            potentials[eta].append(potential)
            agreement = {name: spearmanr(potential, ranking).statistic for name, ranking in RANKINGS.items()}
            rows.append({"eta": eta, "seed": seed, "goals": goals, **agreement})
    runs = pd.DataFrame(rows).round(3)
    runs.to_csv(args.output / "runs.csv", index=False)
    draw({eta: np.mean(by_seed, axis=0) for eta, by_seed in potentials.items()}, args.output / "eta")
    print(runs.groupby("eta")[list(RANKINGS)].agg(["mean", "min", "max"]).round(2))


if __name__ == "__main__":
    main()
