"""Working with DuckDB: sessions, the workspace, scratch folders, SQL templates and its quirks."""
