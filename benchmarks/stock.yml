# A zoo config with nothing but SB3's defaults.
default:
  n_timesteps: !!float 1e6
  policy: MlpPolicy
