"""What Python's calls return: a store's results, and a run of each kind.

A handle imports the report, the exports and the recommender when they are first asked for, so
that mining does not wait for them to load.
"""
