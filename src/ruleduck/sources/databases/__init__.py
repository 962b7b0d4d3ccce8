"""Reads a table or a query, in DuckDB or on a server."""
