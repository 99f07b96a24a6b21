"""Maps made with the Tiled editor."""
