"""Measure how deeply JSON nests before it is parsed, since too deep a text kills Pyodide."""

import numpy as np

_OTHER_BYTES = bytes(set(range(256)) - set(b'"[]{}'))
_BLOCK = 1 << 20  # so that a hostile file needs little memory beyond its own size
_LEVEL_CHANGE = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


def json_depth(text: str) -> int:
    """Return how many lists and objects are open at once, at most. The text need not be valid."""
    unescaped = text.encode("ascii", "replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _OTHER_BYTES), np.uint8)
    in_string = np.logical_xor.accumulate(marks == ord('"'))
    changes = _LEVEL_CHANGE[marks[~in_string]]
    depth = deepest = 0
    for start in range(0, len(changes), _BLOCK):
        depths = depth + changes[start : start + _BLOCK].cumsum()
        depth, deepest = int(depths[-1]), max(deepest, int(depths.max()))
    return deepest
