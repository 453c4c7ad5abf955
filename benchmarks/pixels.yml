# Learning from frames. Needs the atari and minatar extras. Run it from the project's root.
seeds: 3
first_seed: 100  # Tuning uses seeds below 100.
by_return: true
gym_packages: [sb3_vinrs.envs.minatar]
baseline: [ppo_same_settings, ppo_tuned]

variants:
  ppo_same_settings: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs}  # On Atari, these are the zoo's.
  ppo_vinrs: {algo: ppo_vinrs}

tasks:
  MinAtar-Asterix: &minatar
    env: MinAtar/Asterix-v1
    steps: 1e6
    variants:
      ppo_tuned:  # tuning/ppo_minatar.csv, trial-10
        algo: ppo
        conf_file: sb3_vinrs.zoo.configs.ppo_vinrs
        params: {learning_rate: 4e-3, gae_lambda: 0.8, ent_coef: 0.0}
  MinAtar-Breakout: {<<: *minatar, env: MinAtar/Breakout-v1}
  MinAtar-Freeway: {<<: *minatar, env: MinAtar/Freeway-v1}
  MinAtar-Seaquest: {<<: *minatar, env: MinAtar/Seaquest-v1}
  MinAtar-SpaceInvaders: {<<: *minatar, env: MinAtar/SpaceInvaders-v1}
  Pong: &atari
    env: PongNoFrameskip-v4
    steps: 5e5
    params:
      policy_kwargs: "dict(features_extractor_class=get_class_by_name('benchmarks.channels_last.ChannelsLastCNN'))"
  Breakout: {<<: *atari, env: BreakoutNoFrameskip-v4}
  Freeway: {<<: *atari, env: FreewayNoFrameskip-v4}
