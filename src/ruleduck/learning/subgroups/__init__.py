"""The groups of rows in which a target is unusual."""
