"""Any source becomes one relation, and then lines. Nothing here knows about mining."""
