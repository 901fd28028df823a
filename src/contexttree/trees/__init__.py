"""Trees and their sparse rows, as flat read-only arrays."""
