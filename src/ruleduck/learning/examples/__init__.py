"""Turns a source into coded examples, and the conditions that can be put to them."""
