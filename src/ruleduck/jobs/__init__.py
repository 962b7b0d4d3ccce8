"""Unattended runs from a job file: load, mine or learn, export, and report.

Read it in this order:

1. `running` is `run_jobs`, which takes each job through its steps and records what became of it.
2. `toml_file` reads the file, and refuses keys that make no sense.
3. `planning` turns one job's keys into valid calls, and `paths` finds the files that they name.
4. `checking` is `--check`, which takes the place of the steps.
5. `kinds` lists the commands that a job can run, and `secrets` the variables that it must hide.
"""
