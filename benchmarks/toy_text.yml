# Gymnasium's toy-text tasks. Both sides have the PPO settings of the grid tasks.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
stop_when_solved: true

variants:
  ppo: {algo: ppo, conf_file: stock.yml}
  ppo_vinrs: {algo: ppo_vinrs, conf_file: stock.yml}

tasks:
  FrozenLake-8x8:
    env: FrozenLake8x8-v1
    steps: 6e4
    threshold: 0.5
    params: &grid
      {n_envs: 8, n_steps: 64, batch_size: 256, n_epochs: 8, learning_rate: 2e-3, gae_lambda: 0.9, ent_coef: 0.01}
  CliffWalking: {env: CliffWalking-v1, env_kwargs: {max_episode_steps: 200}, steps: 6e4, threshold: -20, params: *grid}
  Taxi: {env: Taxi-v4, steps: 1.2e5, threshold: 0, params: *grid}
