"""Pairs of items, however seldom they meet, in bounded memory.

1. `counting` has SQL count them, a stripe at a time.
2. `chance` says how often they would meet by chance.
3. `strongest` keeps each item's best partners from the stripes.
"""
