"""Sources and results as text."""
