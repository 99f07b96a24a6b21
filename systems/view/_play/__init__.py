"""The game loop: input, ticks, the level menu and all that surrounds the board."""
