"""The groups of rows in which a target is unusual.

Read it in this order:

1. `discovery` leads from examples to described subgroups, and chooses the kind of search.
2. `quality_measures` says how unusual a subgroup is, and how unusual a part of it could be.
3. `ranking` keeps the best so far, and turns away those that add nothing.
4. `exact` searches every subgroup that could still enter the ranking.
"""
