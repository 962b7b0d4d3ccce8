"""Rules with a target: models that predict it, and subgroups in which it is unusual.

Read it in this order:

1. `pipeline` leads from a source to all that a run stores.
2. `examples/` turns the rows into small integers, and lists the conditions that a rule may use.
3. `beam` is the search that both models and subgroups are grown by.
4. `models/` learns rule lists and rule sets, and `subgroups/` finds subgroups.
5. `stored_rows` lays the results out as rows of the store's tables, and reads a model back.
"""
