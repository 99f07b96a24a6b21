"""Slow, obvious versions of the engine's rules, and the random scenes to compare them on."""
