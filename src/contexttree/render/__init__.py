"""Sources and results as text, graphs and HTML."""
