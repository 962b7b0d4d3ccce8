"""Unattended runs from a job file: load, mine or learn, export, and report."""
