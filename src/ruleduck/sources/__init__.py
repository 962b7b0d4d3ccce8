"""Turns what a caller gave as `source` into rows that DuckDB can scan.

A `source.Source` is opened as an `unread.Unread`, whose chosen columns are then read as a
`relation.Relation`. `files`, `lakes`, `frames` and `databases` do that for each kind of source.
`spark` opens those whose rows stay on a cluster.

Mining, loading and learning all ask the same modules what a column is: `columns` what its name
says, `missing` which words stand for no value, and `plain_types` and `values` what its text holds.
"""
