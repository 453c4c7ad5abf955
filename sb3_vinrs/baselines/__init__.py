"""The methods that the VIN-RS paper compares with. Each takes PPO's keywords."""

from sb3_vinrs.baselines.gcn import PPOGCN
from sb3_vinrs.baselines.icm import PPOICM
from sb3_vinrs.baselines.lirpg import PPOLIRPG
from sb3_vinrs.baselines.rnd import PPORND

__all__ = ["PPOGCN", "PPOICM", "PPOLIRPG", "PPORND"]
