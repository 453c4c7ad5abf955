# Every method on sparse tasks, all with the same PPO settings. The rival on each task is the best of the baselines.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
stop_when_solved: true
baseline: [ppo, gcn, rnd, icm, lirpg]

variants:
  ppo: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs}
  paper: {algo: ppo_vinrs, params: {preset: paper}}
  default: {algo: ppo_vinrs}

tasks:
  FourRooms-22:
    env: sb3_vinrs/FourRooms-v0
    env_kwargs: {size: 22}
    steps: 1e5
    max_length: 66
    variants: &grids  # The best trial of tuning/METHOD_grids.csv
      gcn: {algo: ppo_gcn, params: {alpha: 0.6, eta: 1000.0}}
      rnd: {algo: ppo_rnd, params: {bonus_scale: 3.0, bonus_learning_rate: 3e-3}}
      icm: {algo: ppo_icm, params: {bonus_scale: 0.03, bonus_learning_rate: 3e-3}}
      lirpg: {algo: ppo_lirpg, params: {bonus_scale: 0.001, bonus_learning_rate: 1e-3}}
  Maze: {env: sb3_vinrs/Maze-v0, steps: 1.5e5, max_length: 88, variants: *grids}
  DoorKey-6x6:
    env: MiniGrid-DoorKey-6x6-v0
    steps: 1e5
    threshold: 0.8
    variants: &minigrid  # The best trial of tuning/METHOD_minigrid.csv
      gcn: {algo: ppo_gcn, params: {alpha: 0.9, eta: 1000.0}}
      rnd: {algo: ppo_rnd, params: {bonus_scale: 1.0, bonus_learning_rate: 1e-3}}
      icm: {algo: ppo_icm, params: {bonus_scale: 0.03, bonus_learning_rate: 1e-3}}
      lirpg: {algo: ppo_lirpg, params: {bonus_scale: 0.01, bonus_learning_rate: 1e-3}}
  KeyCorridorS3R2: {env: MiniGrid-KeyCorridorS3R2-v0, steps: 3e5, threshold: 0.7, variants: *minigrid}
