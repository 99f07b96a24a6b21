"""Levels drawn in characters, in code or in a TOML file."""
