# Whether the early lead turns into a lower plateau. Each task's PPO is its best one in continuous.yml.
seeds: 3
first_seed: 103
by_return: true
baseline: ppo

variants:
  ppo: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs, params: {gamma: 0.99}}
  ppo_vinrs: {algo: ppo_vinrs}

tasks:
  Hopper:
    env: Hopper-v5
    steps: 1e6
    variants:
      falling_rate: {algo: ppo_vinrs, params: {learning_rate: lin_5e-4}}
  HalfCheetah: {env: HalfCheetah-v5, steps: 1e6}
