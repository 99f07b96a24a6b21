"""How kernels run: as plain Python until their compiled form is ready, or worth the wait.

`entries.py` decides when. `plain.py` runs a kernel uncompiled, `compiler.py` and `linking.py`
compile it, `cache.py` keeps the result on disk, and `beside.py` has that done in a second process.
"""

from .entries import can_compile, compile_for, compiling_beside, entry, sliced_entry
from .marks import Constants, as_index, kernel, outlined, signed

__all__ = [
    "Constants",
    "as_index",
    "can_compile",
    "compile_for",
    "compiling_beside",
    "entry",
    "kernel",
    "outlined",
    "signed",
    "sliced_entry",
]
