"""How kernels run: as plain Python until their compiled form is ready, or worth the wait.

`entries.py` decides when. `plain.py` runs a kernel uncompiled, `compiler.py` compiles it,
`cache.py` keeps the result on disk, and `beside.py` has that done while a window plays on.
"""

from .entries import can_compile, compiling_at_once, compiling_beside, entry
from .marks import Constants, as_index, kernel, outlined, signed

__all__ = [
    "Constants",
    "as_index",
    "can_compile",
    "compiling_at_once",
    "compiling_beside",
    "entry",
    "kernel",
    "outlined",
    "signed",
]
