"""Files of each released format, which every later version must open whole. Never write them again.

Format 1: ``PPOVINRS("MlpPolicy", "Pendulum-v1", n_steps=32, batch_size=32, alpha=0.45, seed=0).learn(64)`` with a
policy of no hidden layers, and that model's outputs on ``OBSERVATIONS``. ``frames.zip`` is the state of a callback
after 64 steps on random frames of 33x5 pixels, with its outputs on ``FRAMES``.
"""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np

from sb3_vinrs import PPOVINRS, VINRSShapingCallback
from sb3_vinrs.experiments.episodes import Episodes, Goal
from sb3_vinrs.experiments.job import Job, Result

FORMAT_1 = Path(__file__).parent / "format_1"
OBSERVATIONS = np.float32([[1, 0, 0], [0, 1, 2], [-1, 0, -3]])
FRAMES = np.arange(330).astype(np.uint8).reshape(2, 1, 33, 5)


def test_a_model_of_format_1_gives_its_outputs_and_goes_on_learning():
    model = PPOVINRS.load(FORMAT_1 / "model.zip", gym.make("Pendulum-v1"), device="cpu")
    shaper, expected = model.shaping.shaper, json.loads((FORMAT_1 / "outputs.json").read_bytes())
    outputs = vars(shaper.evaluate(OBSERVATIONS)) | {"actions": model.predict(OBSERVATIONS, deterministic=True)[0]}
    for name, values in outputs.items():
        np.testing.assert_allclose(values, expected[name], rtol=1e-3, atol=1e-5)
    assert (shaper.settings.alpha, shaper.graph.n_edges) == (0.45, 64)
    model.learn(32, reset_num_timesteps=False)
    assert (model.num_timesteps, shaper.graph.n_edges) == (96, 96)


def test_a_network_of_format_1_on_large_frames_gives_its_outputs_also_when_saved_again(tmp_path):
    expected = json.loads((FORMAT_1 / "frames.json").read_bytes())
    VINRSShapingCallback.load(FORMAT_1 / "frames.zip").save(tmp_path / "again.zip")
    for path in (FORMAT_1 / "frames.zip", tmp_path / "again.zip"):
        for name, values in vars(VINRSShapingCallback.load(path, "cpu").shaper.evaluate(FRAMES)).items():
            np.testing.assert_allclose(values, expected[name], rtol=1e-3, atol=1e-5)


def test_a_result_of_format_1_is_read_whole():
    job = Job("ppo", "Pendulum-v1", {}, 0, Goal(), [], "cpu", FORMAT_1)
    episodes = Episodes(steps=[200, 400], seconds=[0.25, 0.5], returns=[-900.5, -800.0], lengths=[200, 200])
    assert job.load() == Result(episodes, steps=512, seconds=0.75, peak_megabytes=300.0)
