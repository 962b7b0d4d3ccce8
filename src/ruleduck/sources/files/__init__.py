"""Reads data files. `pipeline` leads, and the modules of one source share a `reader.Reader`.

1. `archives` unpacks a file, and `refused_formats` stops one that is not read.
2. `parquet` and `records` (JSON) have DuckDB read theirs.
3. `text` decodes the others, and `delimited`, `spmf`, `weka` and `orange` split them into rows of
   cells, as `workbooks` does a sheet.
4. `layout` finds the header among the first rows, and `data_rows` says which later ones to skip.
5. `grids` hands the rows to DuckDB.
6. `partitions` adds the columns that folders stand for, and rules files out by them beforehand.
7. `where_and_query` applies the user's SQL to the rows of all the files.
"""
