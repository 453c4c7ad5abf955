variants: {ppo: {algo: ppo}}
tasks:
  FourRoomsRandom: {env: sb3_vinrs/FourRoomsRandom-v0, steps: 3e5, threshold: 0.9, max_length: 30}
  CartPole: {env: CartPole-v1, steps: 1e5}
  LunarLander: {env: LunarLander-v3, steps: 5e5}
