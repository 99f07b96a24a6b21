"""Where frames go: a window, a PNG or a GIF."""
