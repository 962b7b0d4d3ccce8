"""Reads tables in lakes: pyarrow's datasets, Delta tables, and files in object stores."""
