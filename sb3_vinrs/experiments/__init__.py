"""Comparing algorithms and inspecting models: the ``sb3-vinrs`` command and its Python interface."""
