"""Brings a relation to lines: a row for each basket and item. It knows nothing of mining."""
