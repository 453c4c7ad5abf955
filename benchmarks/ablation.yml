# What each part of the default preset is worth. Run it from the project's root.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
stop_when_solved: true

variants:
  default: {algo: ppo_vinrs}
  bonus alone: &with-callback
    {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs, params: {callback: benchmarks.ablations.BonusAlone}}
  # Fitted after every rollout, or the unscrambled guess would be reused as advice.
  scrambled VIN: {<<: *with-callback, params: {callback: {benchmarks.ablations.ScrambledOutput: {train_every: 1}}}}
  Eq. 6 labels: {<<: *with-callback, params: {callback: benchmarks.ablations.ProductLabels}}
  graph reset: {<<: *with-callback, params: {callback: benchmarks.ablations.GraphReset}}
  no bonus: {algo: ppo_vinrs, params: {exploration: 0}}
  no network: {algo: ppo_vinrs, params: {potential: messages}}
  K = 0: {algo: ppo_vinrs, params: {vi_iterations: 0}}
  paper: {algo: ppo_vinrs, params: {preset: paper}}

tasks:
  FourRooms-22-vector:
    {env: sb3_vinrs/FourRooms-v0, env_kwargs: {size: 22, observation: vector}, steps: 4e4, max_length: 66}
  Maze: {env: sb3_vinrs/Maze-v0, steps: 4e4, max_length: 88}
  DoorKey-6x6: {env: MiniGrid-DoorKey-6x6-v0, steps: 4e4, threshold: 0.8}
  Acrobot: {env: Acrobot-v1, steps: 4e4, threshold: -100}
