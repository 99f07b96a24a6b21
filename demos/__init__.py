"""Small games made of Jostle's public names, and the `jostle` command."""
