"""The theory made runnable: sources with infinite memory, estimation errors, studies and deviations."""
