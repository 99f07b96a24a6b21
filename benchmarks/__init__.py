"""Jostle beside its peers, in one run: `python -m benchmarks`."""

import os

os.environ["JOSTLE_KERNELS"] = "compiled"  # the rows for start-up run in processes without it
