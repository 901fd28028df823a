"""Choosing a tree: a criterion scores the nodes, and one pass prunes."""
