# SAC as a reference for continuous.yml, with the zoo's settings. On one CPU thread, these steps take it about as long
# as ppo_vinrs takes for 300k.
seeds: 3
first_seed: 100

variants:
  sac: {algo: sac, conf_file: stock.yml, params: {learning_starts: 10000}}

tasks:
  Hopper-delayed: &delayed
    env: Hopper-v5
    steps: 2.2e4
    params:
      env_wrapper: [{rl_zoo3.wrappers.DelayedRewardWrapper: {delay: 20}}]
  HalfCheetah-delayed: {<<: *delayed, env: HalfCheetah-v5}
