"""Reads a stored run. The store is open only while rows are being read."""
