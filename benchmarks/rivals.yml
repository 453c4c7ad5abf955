# The tuned PPO, as a zoo config: for each task, the best trial of tune.py on the task most like it (tuning/ppo_*.csv).

sb3_vinrs/FourRooms-v0: &rooms  # grids, trial-2
  policy: MlpPolicy
  n_timesteps: !!float 1e5
  n_envs: 8
  batch_size: 256
  learning_rate: 0.002
  n_epochs: 4
  gae_lambda: 0.95
  ent_coef: 0.01
  n_steps: 64
sb3_vinrs/FourRoomsTraps-v0: *rooms

sb3_vinrs/Maze-v0:  # grids, trial-11
  {<<: *rooms, learning_rate: 0.004, ent_coef: 0.0, n_steps: 128}

MiniGrid-DoorKey-6x6-v0: &minigrid  # minigrid, trial-5
  <<: *rooms
  env_wrapper: sb3_vinrs.envs.wrappers.MiniGridPlanes
  n_epochs: 10
  gae_lambda: 0.8
  n_steps: 32
MiniGrid-DoorKey-8x8-v0: *minigrid
MiniGrid-KeyCorridorS3R2-v0: *minigrid
MiniGrid-RedBlueDoors-6x6-v0: *minigrid
MiniGrid-MultiRoom-N4-S5-v0: *minigrid

MountainCar-v0: &classic  # classic, trial-5
  {<<: *rooms, normalize: true, n_epochs: 10, gae_lambda: 0.8, n_steps: 32}
Acrobot-v1: *classic

sb3_vinrs/PointMassMaze-v0: &point-mass  # point_mass, trial-1
  {<<: *rooms, n_epochs: 20, gae_lambda: 0.9, n_steps: 128}
sb3_vinrs/PointMassMulti-v0: *point-mass
MountainCarContinuous-v0: {<<: *point-mass, normalize: true}

Hopper-v5: &can-fall  # mujoco, trial-9
  {<<: *rooms, normalize: true, learning_rate: 0.0001, n_epochs: 20, gae_lambda: 1.0, ent_coef: 0.003}
Walker2d-v5: *can-fall

HalfCheetah-v5: &runs  # mujoco, trial-8
  <<: *rooms
  normalize: true
  learning_rate: 0.0006
  n_epochs: 20
  gae_lambda: 0.8
  ent_coef: 0.0
  n_steps: 128
  policy_kwargs: {log_std_init: -1.0}
Ant-v5: *runs
sb3_vinrs/SparseHalfCheetah-v0: *runs
