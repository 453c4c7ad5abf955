# Tasks that the defaults were never tuned on, with the PPO settings of the grids. Run it from the project's root.
seeds: 5
first_seed: 100
stop_when_solved: true
gym_packages: [benchmarks.bit_flipping]

variants:
  ppo: {algo: ppo, conf_file: stock.yml}
  ppo_vinrs: {algo: ppo_vinrs, conf_file: stock.yml}

tasks:
  InvertedDoublePendulum:
    env: InvertedDoublePendulum-v5
    steps: 6e4
    threshold: 3000
    params:
      <<: &grid {n_envs: 8, n_steps: 64, batch_size: 256, n_epochs: 8, learning_rate: 2e-3, gae_lambda: 0.9, ent_coef: 0.01}
      normalize: true
  BitFlipping: {env: BitFlipping-v0, steps: 6e4, threshold: -5, params: {<<: *grid, policy: MultiInputPolicy}}
