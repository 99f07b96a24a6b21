"""The world, its storage and the questions that it answers."""
