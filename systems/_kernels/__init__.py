"""The compiled loops of the systems. They import only kernels, their own and the engine's."""
