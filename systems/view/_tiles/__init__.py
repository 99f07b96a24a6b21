"""Draw the art of a Tiled map."""
