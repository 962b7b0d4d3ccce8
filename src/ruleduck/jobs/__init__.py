"""Unattended runs: job files, and what changed between runs."""
