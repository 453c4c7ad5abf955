# MuJoCo with each 20 steps' rewards paid at once, for ppo or ppo_vinrs: --conf-file sb3_vinrs.zoo.configs.delayed

Hopper-v5: &delayed
  env_wrapper:
    - rl_zoo3.wrappers.DelayedRewardWrapper:
        delay: 20
  policy: MlpPolicy
  normalize: true
  n_timesteps: !!float 1e6
  n_envs: 8
  n_steps: 256
  batch_size: 128
  n_epochs: 10
  learning_rate: !!float 3e-4

Walker2d-v5: *delayed
HalfCheetah-v5: *delayed
Ant-v5: *delayed
