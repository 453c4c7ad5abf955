"""The VIN-RS paper's Tables 2 and 3."""

from sb3_vinrs.zoo.configs import serve

__getattr__ = serve("paper.yml")
