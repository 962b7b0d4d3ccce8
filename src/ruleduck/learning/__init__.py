"""Rules with a target: columns → examples → vocabulary → search → a model, or subgroups."""
