import gymnasium as gym
import minigrid  # noqa: F401
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import ndimage

from sb3_vinrs.envs.board import GOAL, TRAP, WALL
from sb3_vinrs.envs.wrappers import MiniGridPlanes

BOARDS = [(name, {}) for name in ("FourRoomsTraps", "FourRoomsRandom", "Maze", "PointMassMaze", "PointMassMulti")]
BOARDS += [("FourRooms", {"size": s, "observation": o}) for s, o in ((13, "index"), (22, "vector"), (29, "image"))]


def make(name, **kwargs):
    return gym.make(f"sb3_vinrs/{name}-v0", **kwargs).unwrapped


@pytest.mark.parametrize(("name", "kwargs"), BOARDS)
def test_boards_pass_the_checker_render_and_can_be_solved(name, kwargs):
    env = make(name, render_mode="rgb_array", **kwargs)
    check_env(env)
    for seed in range(30):
        env.reset(seed=seed)
        assert ndimage.label(env.tiles != WALL)[1] == 1 and (env.tiles == GOAL).any()
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) >= 4


def test_the_goal_pays_once_and_traps_cost():
    env = make("FourRoomsTraps", slip=0)
    env.reset(seed=0)
    assert env.step(0)[0] == 14  # Into a wall.
    env.position = np.argwhere(env.tiles == TRAP)[0] - [0, 1]
    assert env.step(1)[1:3] == (-0.1, False)
    env.position = np.array([11, 10])
    assert env.step(1)[1:3] == (1.0, True)


def test_a_tenth_of_the_actions_are_random():
    env, astray = make("FourRooms"), 0
    env.reset(seed=0)
    for _ in range(4000):
        env.position = np.array([3, 3])
        astray += env.step(1)[0] != 3 * 13 + 4
    assert astray / 4000 == pytest.approx(0.1 * 3 / 4, abs=0.015)


def test_random_rooms_change_with_every_episode():
    env = make("FourRoomsRandom")
    assert len({env.reset(seed=seed)[0][0].tobytes() for seed in range(20)}) > 15


def test_the_point_cannot_pass_a_wall():
    env = make("PointMassMaze")
    env.reset(seed=0)
    assert not any(env.step(np.array([0, 5.0]))[1] for _ in range(40))
    assert 7.5 < env.position[1] <= 8.5


def test_the_cheetah_is_paid_only_at_15_units():
    env = make("SparseHalfCheetah")
    check_env(env, skip_render_check=True)
    for position, outcome in ((14.5, (0.0, False)), (15.5, (1.0, True))):
        env.reset(seed=0)
        env.set_state(np.append(position, env.data.qpos[1:]), env.data.qvel)
        assert env.step(np.zeros(6))[1:3] == outcome


def test_minigrid_planes_hold_the_whole_view():
    env = gym.make("MiniGrid-DoorKey-6x6-v0")
    codes, planes = env.reset(seed=0)[0]["image"], MiniGridPlanes(env).reset(seed=0)[0]
    assert (planes.sum(2) == 3).all()
    assert np.array_equal(np.stack([part.argmax(2) for part in np.split(planes, [11, 17], 2)], 2), codes)


@pytest.mark.parametrize("kwargs", [{"size": 3}, {"observation": "pixels"}, {"slip": 2}])
def test_a_bad_keyword_is_named(kwargs):
    with pytest.raises(ValueError, match=next(iter(kwargs))):
        make("FourRooms", **kwargs)
