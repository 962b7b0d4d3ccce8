"""The objects that the public calls return: one for each kind of run, over what all share."""
