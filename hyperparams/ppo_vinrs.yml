# PPO's settings for ppo_vinrs. Shaping keeps its defaults everywhere, so `--algo ppo` can read this file too.
# An environment that is not named here takes the zoo's own PPO entry if it has one, and `default` otherwise.

default:
  n_timesteps: !!float 1e6
  policy: MlpPolicy

atari:
  env_wrapper:
    - stable_baselines3.common.atari_wrappers.AtariWrapper
  frame_stack: 4
  policy: CnnPolicy
  n_timesteps: !!float 1e7
  n_envs: 8
  n_steps: 128
  n_epochs: 4
  batch_size: 256
  learning_rate: lin_2.5e-4
  clip_range: lin_0.1
  ent_coef: 0.01

# Grids

sb3_vinrs/FourRooms-v0: &grid
  policy: MlpPolicy
  n_timesteps: !!float 5e4
  n_envs: 8
  n_steps: 64
  batch_size: 256
  n_epochs: 8
  learning_rate: !!float 2e-3
  gae_lambda: 0.9
  ent_coef: 0.01

sb3_vinrs/FourRoomsTraps-v0: *grid
sb3_vinrs/Maze-v0: *grid

sb3_vinrs/FourRoomsRandom-v0:
  <<: *grid
  n_timesteps: !!float 5e5
  learning_rate: !!float 1e-3
  n_epochs: 4
  policy: CnnPolicy
  policy_kwargs: "dict(features_extractor_class=get_class_by_name('sb3_vinrs.envs.features.GridCNN'))"

# MiniGrid. Tasks that need the mission text keep the zoo's entry.

MiniGrid-DoorKey-6x6-v0: &minigrid
  <<: *grid
  env_wrapper: sb3_vinrs.envs.wrappers.MiniGridPlanes
  learning_rate: !!float 1e-3
  n_timesteps: !!float 1e5

MiniGrid-DoorKey-5x5-v0: *minigrid
MiniGrid-Empty-Random-5x5-v0: *minigrid
MiniGrid-Unlock-v0: *minigrid

MiniGrid-DoorKey-8x8-v0: &minigrid-long
  <<: *minigrid
  n_timesteps: !!float 5e5

MiniGrid-KeyCorridorS3R1-v0: *minigrid-long
MiniGrid-KeyCorridorS3R2-v0: *minigrid-long
MiniGrid-RedBlueDoors-6x6-v0: *minigrid-long

MiniGrid-MultiRoom-N4-S5-v0: &minigrid-longest
  <<: *minigrid
  n_timesteps: !!float 5e6

MiniGrid-FourRooms-v0: *minigrid-longest
MiniGrid-ObstructedMaze-2Dlh-v0: *minigrid-longest

# Classic control

MountainCar-v0: &classic
  <<: *grid
  normalize: true
  n_timesteps: !!float 1e5
  n_steps: 32
  n_epochs: 10
  gae_lambda: 0.8

Acrobot-v1: *classic

CartPole-v1:
  policy: MlpPolicy
  n_timesteps: !!float 1e5
  n_envs: 8
  n_steps: 32
  batch_size: 256
  n_epochs: 20
  gamma: 0.98
  gae_lambda: 0.8
  learning_rate: lin_0.001
  clip_range: lin_0.2

# MinAtar, with --gym-packages sb3_vinrs.envs.minatar

MinAtar/Breakout-v1: &minatar
  env_wrapper: sb3_vinrs.envs.wrappers.ChannelsFirst
  policy: CnnPolicy
  policy_kwargs: "dict(features_extractor_class=get_class_by_name('sb3_vinrs.envs.features.GridCNN'),
    features_extractor_kwargs=dict(convolutions=1))"
  n_timesteps: !!float 5e6
  n_envs: 8
  n_steps: 128
  batch_size: 256
  n_epochs: 4
  learning_rate: !!float 1e-3
  ent_coef: 0.01

MinAtar/Asterix-v1: *minatar
MinAtar/Freeway-v1: *minatar
MinAtar/Seaquest-v1: *minatar
MinAtar/SpaceInvaders-v1: *minatar

# Continuous control

sb3_vinrs/PointMassMaze-v0: &point-mass
  <<: *grid
  n_timesteps: !!float 2e5
  ent_coef: 0.0

sb3_vinrs/PointMassMulti-v0: *point-mass
MountainCarContinuous-v0: {<<: *point-mass, normalize: true, n_timesteps: !!float 5e4}

Hopper-v5: &hopper
  policy: MlpPolicy
  normalize: true
  n_timesteps: !!float 1e6
  n_envs: 8
  n_steps: 128
  batch_size: 256
  n_epochs: 10
  learning_rate: !!float 5e-4
  gamma: 0.997  # At 0.99, one lunge is worth more than staying upright.

Walker2d-v5: {<<: *hopper, gamma: 0.99}

HalfCheetah-v5: &cheetah
  <<: *hopper
  learning_rate: !!float 6e-4
  gamma: 0.99
  gae_lambda: 0.9
  policy_kwargs: {log_std_init: -1.0}

Ant-v5:
  <<: *cheetah
  learning_rate: !!float 3e-4
  gae_lambda: 0.8
  policy_kwargs: {log_std_init: -1.5}

sb3_vinrs/SparseHalfCheetah-v0: {<<: *hopper, gamma: 0.99}
