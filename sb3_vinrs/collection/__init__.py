"""All that knows the order in which SB3 collects a rollout. It produces one plain ``Rollout`` record."""
