"""The `ruleduck` schema of a DuckDB database, where runs are kept."""
