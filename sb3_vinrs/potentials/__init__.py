"""Potentials: from states to a value for each, and advice on each action."""
