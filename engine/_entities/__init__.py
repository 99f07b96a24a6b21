"""A world's entities and the rest of its state, kept in esper and in the store together."""
