"""MuJoCo with rewards delayed by 20 steps."""

from sb3_vinrs.zoo.configs import serve

__getattr__ = serve("delayed.yml")
