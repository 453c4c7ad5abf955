# Tables 2 and 3 of the VIN-RS paper: --algo ppo_vinrs --conf-file sb3_vinrs.zoo.configs.paper
# The paper gives no number of epochs or wrappers. Those are the zoo's for Atari and SB3's default for MuJoCo.

atari:
  preset: paper
  alpha: 0.9
  eta: 10.0
  env_wrapper:
    - stable_baselines3.common.atari_wrappers.AtariWrapper
  frame_stack: 4
  policy: CnnPolicy
  n_timesteps: !!float 1e7
  n_envs: 8
  n_steps: 128
  batch_size: 256  # 4 minibatches
  n_epochs: 4
  learning_rate: !!float 2.5e-4
  gamma: 0.99
  gae_lambda: 0.95
  ent_coef: 0.01
  clip_range: 0.1

# Table 3: Hopper, Walker2d, HalfCheetah and Ant.
default:
  preset: paper
  alpha: 0.6
  eta: 10.0
  normalize: true
  policy: MlpPolicy
  n_timesteps: !!float 3e6
  n_envs: 1
  n_steps: 2048
  batch_size: 64  # 32 minibatches
  n_epochs: 10
  learning_rate: !!float 3e-4
  gamma: 0.99
  gae_lambda: 0.95
  ent_coef: 0.0
  clip_range: 0.1
