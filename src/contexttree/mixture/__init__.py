"""Mixing over all trees: the posterior, online prediction and change points."""
