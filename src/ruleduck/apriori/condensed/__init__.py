"""Closed and maximal itemsets and their rules, from the generators alone."""
