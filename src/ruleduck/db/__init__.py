"""Working with DuckDB: sessions, the workspace, scratch folders and SQL templates."""
