"""The RL Zoo's view of this package: algorithm names, default settings and search spaces."""
