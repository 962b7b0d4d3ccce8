"""A file for each command. The docstring of a command is its `--help`."""
