"""What keeps a search to the size and the items that are wanted."""
