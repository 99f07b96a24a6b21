"""The camera, and drawing lines, words and images through it."""
