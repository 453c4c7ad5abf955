"""The paths that differ on a GPU. Skipped without one."""

import numpy as np
import pytest
import torch as th
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array
from helpers import QUICK, AnySpaces, Corridor, same_weights, trained
from sb3_contrib import TRPO, RecurrentPPO
from stable_baselines3 import A2C, PPO

from sb3_vinrs import PPOVINRS, VINRSShapingCallback
from sb3_vinrs.baselines import PPOGCN, PPOICM, PPOLIRPG, PPORND

pytestmark = pytest.mark.skipif(not th.cuda.is_available(), reason="needs a GPU")

ON_GPU = QUICK | {"device": "cuda"}
VECTOR, PLANES, CHOICE = spaces.Box(-1, 1, (3,)), spaces.Box(0, 1, (2, 9, 9)), spaces.Discrete(3)
TASKS = {
    "vector": ("MlpPolicy", VECTOR, CHOICE),
    "continuous": ("MlpPolicy", VECTOR, spaces.Box(-1, 1, (2,))),
    "discrete": ("MlpPolicy", spaces.Discrete(50), spaces.MultiDiscrete([2, 3])),
    "planes": ("MlpPolicy", PLANES, CHOICE),
    "frames": ("CnnPolicy", spaces.Box(0, 255, (4, 84, 84), np.uint8), CHOICE),
    "two maps": ("MultiInputPolicy", spaces.Dict({"far": spaces.Box(0, 1, (13, 13)), "near": PLANES}), CHOICE),
}


def device_of(shaping):
    return next(shaping.shaper.potential.network.parameters()).device.type


@pytest.mark.parametrize(("source", "target"), [("cuda", "cpu"), ("cpu", "cuda")])
@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("task", TASKS)
def test_a_model_moves_between_devices_with_its_advice(task, preset, source, target, tmp_path):
    policy, *pair = TASKS[task]
    env = AnySpaces(*pair)
    model = trained(env, 64, policy, preset=preset, device=source)
    model.save(tmp_path / "model")
    moved = PPOVINRS.load(tmp_path / "model", env, device=target)
    assert (device_of(model.shaping), device_of(moved.shaping)) == (source, target)
    states = concatenate(pair[0], env.states, create_empty_array(pair[0], len(env.states)))
    before, after = (each.shaping.shaper.evaluate(states).advice for each in (model, moved))
    assert np.ptp(before) > 0
    np.testing.assert_allclose(after, before, atol=0.02 * np.abs(before).max())  # cuDNN convolves in TF32.
    assert not np.array_equal(moved.learn(64).shaping.shaper.evaluate(states).advice, after)


def test_shaping_leaves_the_gpus_random_numbers_alone():
    ppo = PPO("MlpPolicy", Corridor(), **ON_GPU).learn(128)
    assert same_weights(ppo, trained(alpha=1, device="cuda"))


@pytest.mark.parametrize(
    "keywords", [{}, {"preset": "paper"}, dict(PPOGCN.shaping_defaults)], ids=["default", "paper", "gcn"]
)
@pytest.mark.parametrize("task", TASKS)
def test_the_same_seed_gives_the_same_run(task, keywords):
    policy, *pair = TASKS[task]
    assert same_weights(*(trained(AnySpaces(*pair), 128, policy, device="cuda", **keywords) for _ in range(2)))


@pytest.mark.parametrize(
    ("algorithm", "policy"), [(A2C, "MlpPolicy"), (TRPO, "MlpPolicy"), (RecurrentPPO, "MlpLstmPolicy")]
)
def test_the_callback_follows_a_model_to_the_gpu(algorithm, policy):
    callback = VINRSShapingCallback()
    for device in ("cpu", "cuda"):
        algorithm(policy, Corridor(), n_steps=32, seed=0, device=device).learn(64, callback)
        assert device_of(callback) == device


@pytest.mark.parametrize("algorithm", [PPOGCN, PPORND, PPOICM, PPOLIRPG])
@pytest.mark.parametrize("task", ["vector", "continuous", "frames"])
def test_a_comparison_method_trains_on_the_gpu_and_goes_on_without_it(algorithm, task, tmp_path):
    policy, *pair = TASKS[task]
    env = AnySpaces(*pair)
    model = algorithm(policy, env, **ON_GPU).learn(64)
    model.save(tmp_path / "model")
    moved = algorithm.load(tmp_path / "model", env, device="cpu")
    model.policy.cpu()
    assert same_weights(model, moved)
    assert not same_weights(model, moved.learn(64))
