"""Counting on a Spark cluster. Nothing imports Spark until a run asks for it."""
