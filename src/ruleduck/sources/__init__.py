"""Reads any source as one relation. It knows nothing of baskets."""
