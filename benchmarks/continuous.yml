# Continuous control. The rival on each task is the best of the PPOs.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
by_return: true
baseline: [ppo_zoo, ppo_same_settings, ppo_tuned, ppo_usual_gamma]

variants:
  ppo_zoo: {algo: ppo, conf_file: zoo_v5.py}
  ppo_same_settings: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs}
  ppo_tuned: {algo: ppo, conf_file: rivals.yml}
  ppo_vinrs: {algo: ppo_vinrs}

tasks:
  Hopper-delayed:
    env: Hopper-v5
    steps: 3e5
    params: &delayed
      env_wrapper: [{rl_zoo3.wrappers.DelayedRewardWrapper: {delay: 20}}]
    variants: &hopper  # With our longer horizon, PPO learns to stand still.
      ppo_usual_gamma: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs, params: {gamma: 0.99}}
  Walker2d-delayed: {env: Walker2d-v5, steps: 3e5, params: *delayed}
  HalfCheetah-delayed: {env: HalfCheetah-v5, steps: 3e5, params: *delayed}
  Ant-delayed: {env: Ant-v5, steps: 3e5, params: *delayed}
  Hopper: {env: Hopper-v5, steps: 3e5, variants: *hopper}
  Walker2d: {env: Walker2d-v5, steps: 3e5}
  HalfCheetah: {env: HalfCheetah-v5, steps: 3e5}
  Ant: {env: Ant-v5, steps: 3e5}
  Hopper-episodic:
    env: Hopper-v5
    steps: 3e5
    params:
      env_wrapper: [{rl_zoo3.wrappers.DelayedRewardWrapper: {delay: 1000}}]
    variants: *hopper
