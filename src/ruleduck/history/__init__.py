"""What a run adds so that one night compares with another."""
