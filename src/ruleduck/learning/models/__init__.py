"""Rule lists and rule sets: finding them, judging them and applying them."""
