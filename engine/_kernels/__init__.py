"""Compiled loops over the engine's arrays. They import nothing from outside this folder."""
