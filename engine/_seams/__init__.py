"""What `jostle.systems` may use of the engine besides its public names and its kernels."""
