# One added callback: stock PPO("MlpPolicy", env) with one environment and SB3's defaults.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
stop_when_solved: true

variants:
  ppo: {algo: ppo, conf_file: stock.yml}
  with callback: {algo: ppo, conf_file: stock.yml, params: {callback: sb3_vinrs.VINRSShapingCallback}}

tasks:
  FourRooms-22: {env: sb3_vinrs/FourRooms-v0, env_kwargs: {size: 22}, steps: 1e5, max_length: 66}
  DoorKey-6x6:
    env: MiniGrid-DoorKey-6x6-v0
    steps: 1e5
    threshold: 0.8
    params: {env_wrapper: sb3_vinrs.envs.wrappers.MiniGridPlanes}
  MountainCar: {env: MountainCar-v0, steps: 2e5, threshold: -130}
