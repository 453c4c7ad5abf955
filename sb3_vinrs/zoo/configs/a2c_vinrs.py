"""The default config of ``a2c_vinrs``."""

from sb3_vinrs.zoo.configs import serve

__getattr__ = serve("a2c_vinrs.yml", inherit="a2c")
