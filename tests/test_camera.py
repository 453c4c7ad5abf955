import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from helpers import QUICK, Corridor, Spy, same_weights
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecNormalize

from sb3_vinrs import PPOVINRS, Camera


class FilmedCorridor(Corridor):
    """Its picture is as bright as ten times the position."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def render(self):
        return np.full((30, 50, 3), 10 * self.position, np.uint8) if self.render_mode == "rgb_array" else None


def filmed():
    return Camera(FilmedCorridor(length=3, limit=5), size=8)


@pytest.mark.parametrize("vector", [DummyVecEnv, SubprocVecEnv])
def test_the_shaper_gets_each_steps_frames_and_raw_rewards_while_the_policy_gets_states(vector):
    env = VecFrameStack(VecNormalize(make_vec_env(filmed, 2, vec_env_cls=vector)), 2)
    model = PPO("MlpPolicy", env, **QUICK).learn(128, spy := Spy())
    env.close()
    assert model.observation_space.shape == (2,)
    for rollout in spy.rollouts:
        before, after = rollout.observations[""][:, [0, 3], 0, 0].T.astype(int) // 10
        reached = np.maximum(after[rollout.state] + 2 * rollout.actions[..., 0] - 1, 0)
        goes_on = ~rollout.terminated
        assert (rollout.done & goes_on).any() and rollout.terminated.any()
        assert np.array_equal(after[rollout.next_state][goes_on], reached[goes_on])
        assert np.array_equal(before[rollout.next_state][goes_on], after[rollout.state][goes_on])
        assert not after[rollout.state][rollout.episode_starts].any()
        assert np.array_equal(rollout.rewards, reached == 3)


def test_the_camera_changes_neither_plain_ppo_nor_the_render_mode():
    with_camera, without = (PPO("MlpPolicy", env, **QUICK).learn(64) for env in (filmed(), filmed().env))
    assert same_weights(with_camera, without)
    assert with_camera.env.envs[0].unwrapped.render_mode is None


def test_a_saved_model_goes_on_with_its_camera_and_refuses_to_without(tmp_path):
    PPOVINRS("MlpPolicy", filmed(), **QUICK).learn(64).save(tmp_path / "model")
    assert PPOVINRS.load(tmp_path / "model", filmed()).learn(32).shaping.shaper.graph.clock == 3
    with pytest.raises(ValueError, match="same wrappers"):
        PPOVINRS.load(tmp_path / "model", filmed().env).learn(32)


def test_bad_set_ups_are_named():
    with pytest.raises(ValueError, match="rgb_array"):
        Camera(Corridor())
    with pytest.raises(ValueError, match="size must be"):
        Camera(FilmedCorridor(), size=0)
    with pytest.raises(ValueError, match="every environment"):
        PPOVINRS("MlpPolicy", DummyVecEnv([filmed, lambda: filmed().env]), **QUICK).learn(32)


def test_frames_of_our_own_tasks_show_the_agent_move():
    env = Camera(gym.make("sb3_vinrs/FourRooms-v0", slip=0), frames=1)
    env.reset(seed=0)
    assert len({env.step(action)[4]["camera_frames"].tobytes() for action in (1, 2, 1, 2)}) > 1


def run_mujoco(code, back_end):
    """In a process of its own, because MuJoCo picks its back end on import."""
    variables = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"MUJOCO_GL": back_end}
    variables.pop("PYOPENGL_PLATFORM", None)
    return subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)


HOPPER = """
import gc, gymnasium as gym, numpy as np
from sb3_vinrs import Camera
first, closed, dropped = (Camera(gym.make("Hopper-v5")) for _ in range(3))
for env in (closed, dropped, first):
    env.reset(seed=0)
expected = first.camera_frames
closed.close()
first.reset(seed=0)
del dropped
gc.collect()
first.reset(seed=0)
assert expected.std() > 10 and np.array_equal(first.camera_frames, expected)
for _ in range(10):
    first.step(np.ones(3))
assert not np.array_equal(first.camera_frames, expected)
"""


@pytest.mark.slow
def test_mujoco_frames_move_and_outlive_other_environments():
    if run_mujoco("import mujoco; mujoco.GLContext(8, 8).make_current()", "egl").returncode:
        pytest.skip("needs EGL")
    outcome = run_mujoco(HOPPER, "egl")
    assert outcome.returncode == 0, outcome.stderr


@pytest.mark.slow
def test_without_a_back_end_the_error_says_what_to_set():
    assert "MUJOCO_GL=egl" in run_mujoco(HOPPER, "disable").stderr.splitlines()[-1]
