# An environment that the zoo tunes A2C for takes that entry.

default:
  n_timesteps: !!float 1e6
  policy: MlpPolicy
  n_envs: 8
