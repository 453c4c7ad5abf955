# The GCN paper's Figure 4, on the point masses. All variants have the same PPO settings.
seeds: 5
first_seed: 100  # Tuning uses seeds below 100.
stop_when_solved: true

variants:
  ppo: {algo: ppo, conf_file: sb3_vinrs.zoo.configs.ppo_vinrs}
  gcn: {algo: ppo_gcn, params: {alpha: 0.3, eta: 1000.0}}  # tuning/gcn_point_mass.csv, trial-3
  l2-0.3: {algo: ppo_vinrs, conf_file: l2.py, params: {alpha: 0.3}}
  l2-0.6: {algo: ppo_vinrs, conf_file: l2.py, params: {alpha: 0.6}}
  l2-0.9: {algo: ppo_vinrs, conf_file: l2.py, params: {alpha: 0.9}}
  ppo_vinrs: {algo: ppo_vinrs}

tasks:
  PointMassMaze: {env: sb3_vinrs/PointMassMaze-v0, steps: 1.5e5, threshold: 0.9, max_length: 100}
  PointMassMulti: {env: sb3_vinrs/PointMassMulti-v0, steps: 1.5e5, threshold: 0.8, max_length: 100}
