"""Sokoban collections, as text or as XML."""
