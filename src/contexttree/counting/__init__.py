"""The engine: from sequences to the counts of every node that could matter, at any depth."""
