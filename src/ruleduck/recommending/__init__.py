"""Recommendations from stored rules."""
