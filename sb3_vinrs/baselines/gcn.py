"""Shaping with a graph convolutional network (Klissarov and Precup)."""

from sb3_vinrs.algorithms import PPOVINRS


class PPOGCN(PPOVINRS):
    """The paper's preset, which has no bonus and keeps no graph, with the GCN as its potential."""

    shaping_defaults = (("preset", "paper"), ("potential", "gcn"), ("fit_steps", 16))
