"""What a mining run adds so that one night compares with another."""
