"""The papers' tasks. Importing this package registers them with Gymnasium."""

import gymnasium as gym

_ENTRY_POINT_AND_TIME_LIMIT = {
    "FourRooms": ("grids:FourRooms", 1000),
    "FourRoomsTraps": ("grids:FourRoomsTraps", 1000),
    "FourRoomsRandom": ("grids:FourRoomsRandom", 100),
    "Maze": ("grids:Maze", 1000),
    "PointMassMaze": ("point_mass:PointMassMaze", 500),
    "PointMassMulti": ("point_mass:PointMassMulti", 500),
    "SparseHalfCheetah": ("sparse_cheetah:SparseHalfCheetah", 1000),
}

for _name, (_entry_point, _time_limit) in _ENTRY_POINT_AND_TIME_LIMIT.items():
    gym.register(f"sb3_vinrs/{_name}-v0", f"sb3_vinrs.envs.{_entry_point}", max_episode_steps=_time_limit)
