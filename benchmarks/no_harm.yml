# Tasks that need no shaping or could mislead it. Both sides have the same PPO settings. Run it from the project's root.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
gym_packages: [benchmarks.harm_envs]

variants:
  ppo: {algo: ppo}
  ppo_vinrs: {algo: ppo_vinrs}

tasks:
  CartPole: {env: CartPole-v1, steps: 4e4, threshold: 475}
  Dense:
    env: harm/Dense-v0
    steps: 3e4
    max_length: 39
    params: &grid
      {n_envs: 8, n_steps: 64, batch_size: 256, n_epochs: 8, learning_rate: 2e-3, gae_lambda: 0.9, ent_coef: 0.01}
  Noisy: {env: harm/Noisy-v0, steps: 3e4, max_length: 39, params: *grid}
  Slippery: {env: sb3_vinrs/FourRooms-v0, env_kwargs: {slip: 0.5}, steps: 3e4, max_length: 70, params: *grid}
  NearAndFar: {env: harm/NearAndFar-v0, steps: 3e4, threshold: 0.9, params: *grid}
  Television: {env: harm/Television-v0, steps: 3e4, max_length: 39, params: *grid}
  MovingGoal: {env: harm/MovingGoal-v0, env_kwargs: {move_at: 2500}, steps: 4e4, params: *grid}
  Times-1000: {env: harm/Scaled-v0, env_kwargs: {scale: 1000}, steps: 3e4, max_length: 39, params: *grid}
  Times-0.001: {env: harm/Scaled-v0, env_kwargs: {scale: 0.001}, steps: 3e4, max_length: 39, params: *grid}
  LunarLander: {env: LunarLander-v3, steps: 1.5e5, params: *grid}
