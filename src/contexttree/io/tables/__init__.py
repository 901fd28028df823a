"""Tables, wide or long, from files or data frames. DuckDB does the work that is per row."""
