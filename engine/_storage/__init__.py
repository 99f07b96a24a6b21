"""The store: a table for each type, the arrays that kernels read, and the log of changes."""
