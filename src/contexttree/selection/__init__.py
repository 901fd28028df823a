"""Letting the data choose: the penalty path, the ways to pick a point on it, and how stable that is."""
