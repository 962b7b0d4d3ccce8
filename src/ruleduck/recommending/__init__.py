"""Recommendations from stored rules, and how good they are."""
