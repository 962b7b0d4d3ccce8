"""Handles on stored results. They hold a run's id, and open the store only while they read."""
