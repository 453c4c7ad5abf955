# Sparse rewards. The rival on each task is the best of the three PPOs.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
stop_when_solved: true
baseline: [ppo_zoo, ppo_same_settings, ppo_tuned]

variants:
  ppo_zoo: {algo: ppo}
  ppo_same_settings: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs}
  ppo_tuned: {algo: ppo, conf_file: rivals.yml}
  ppo_vinrs: {algo: ppo_vinrs}

tasks:
  # Rooms are solved at episodes of three times the side; the maze at twice its shortest path.
  FourRooms-22: {env: sb3_vinrs/FourRooms-v0, env_kwargs: {size: 22}, steps: 1e5, max_length: 66}
  FourRooms-29: {env: sb3_vinrs/FourRooms-v0, env_kwargs: {size: 29}, steps: 1.5e5, max_length: 87}
  FourRoomsTraps-22:
    {env: sb3_vinrs/FourRoomsTraps-v0, env_kwargs: {size: 22}, steps: 1e5, max_length: 66, threshold: 0.9}
  Maze: {env: sb3_vinrs/Maze-v0, steps: 1.5e5, max_length: 88}
  DoorKey-6x6:
    env: MiniGrid-DoorKey-6x6-v0
    steps: 1e5
    threshold: 0.8
    params: &same-view {env_wrapper: sb3_vinrs.envs.wrappers.MiniGridPlanes}
  DoorKey-8x8: {env: MiniGrid-DoorKey-8x8-v0, steps: 3e5, threshold: 0.9, params: *same-view}
  KeyCorridorS3R2: {env: MiniGrid-KeyCorridorS3R2-v0, steps: 3e5, threshold: 0.7, params: *same-view}
  RedBlueDoors-6x6: {env: MiniGrid-RedBlueDoors-6x6-v0, steps: 2e5, threshold: 0.8, params: *same-view}
  MountainCar: {env: MountainCar-v0, steps: 2e5, threshold: -130}
  Acrobot: {env: Acrobot-v1, steps: 1e5, threshold: -100}
  MultiRoom-N4-S5: {env: MiniGrid-MultiRoom-N4-S5-v0, steps: 1e6, threshold: 0.5, params: *same-view}
