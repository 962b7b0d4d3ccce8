"""Rule lists and rule sets: finding them, judging them and applying them.

In a *list*, the first rule that holds for a row decides. In a *set*, all that hold vote.
A rule's *body* is its conditions, by their numbers in the vocabulary.

Models are judged by the length of a description, in *nats*: the *cost* of writing the rules down,
plus the *misfit*, which is what it still takes to give each row's target. The *price* says how
much a nat of cost weighs against a nat of misfit, so a higher price gives a smaller model.

Read it in this order:

1. `model` is the result, as plain values with their text and their SQL.
2. `training` leads from examples to a model, by way of `sampling` if they are many.
3. `separate_and_conquer` is the loop that finds one rule after another.
4. `rule_objectives` says which rule that loop should prefer, for each kind of model.
5. `pruning` drops the rules and conditions that do not pay for themselves.
6. `strategies` puts those three together, for each kind of model. A regression also has a
   `trend`, and clusters are sought in a `cluster_space`.
7. `coded_prediction` applies a model to coded examples, so that `accuracy` can measure it.
8. `sql_prediction` applies a model to the user's new rows.
"""
