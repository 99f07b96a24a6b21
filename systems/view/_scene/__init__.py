"""Draw one frame of a world."""
