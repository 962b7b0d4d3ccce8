"""The command line: it parses, calls the public API, and prints.

`main` lists the commands, and each has a file of its name in `commands/`. They share:

- for parsing: `parameters`, `store_options`, `help_layout` and `usage_errors`;
- for results: `destinations` says where they go, and `tables`, `cells` and `shown_columns` how
  they look on the screen;
- for all that is said beside a result: `terminal`, `progress` and `run_summary`.

So that `--help` is quick, nothing here imports DuckDB, Arrow or NumPy until a command runs.
"""
