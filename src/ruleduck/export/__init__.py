"""Publishes results to files and to other databases."""
