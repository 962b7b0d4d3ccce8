"""Reads data files: text, workbooks, Parquet, JSON and the formats of other miners."""
