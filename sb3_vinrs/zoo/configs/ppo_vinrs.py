"""The default config of ``ppo_vinrs``."""

from sb3_vinrs.zoo.configs import serve

__getattr__ = serve("ppo_vinrs.yml", inherit="ppo")
