"""Symbols and sequences: whatever the user has, as one array of small integers."""
