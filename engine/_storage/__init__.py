"""The numpy arrays that mirror the built-in components, for the kernels to read."""
