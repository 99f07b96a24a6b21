"""Decode the tiles of a layer, in each of Tiled's encodings."""

import base64
import re
import zlib

import numpy as np
from numpy.typing import NDArray

from ..._errors import FileError
from .. import _limits as limits
from .._source import quoted
from .node import Node

TILE_ID = 0x0FFF_FFFF  # the bits of a gid that are not flips
_CSV = re.compile(r"(?:\s*+[0-9]{1,10}+\s*+(?:,|\Z))*+\s*+", re.ASCII)


def stated_cells(group: Node) -> int:
    """Return how many cells the layers in a map or group claim to have, without decoding any."""
    return sum(
        sum(map(_area, _chunks(layer))) + stated_cells(layer) for layer in group.children("layers")
    )


def placed_tiles(layer: Node) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
    """Return the cells that hold a tile, row by row, and their gids."""
    parts = [_chunk(layer, chunk) for chunk in _chunks(layer)]
    if len(parts) == 1:
        return parts[0]
    cells = np.concatenate([np.empty((0, 2), np.int32), *(part[0] for part in parts)])
    gids = np.concatenate([np.empty(0, np.uint32), *(part[1] for part in parts)])
    # Reversed, so that where chunks overlap the last one counts.
    keys = (cells[::-1, 1].astype(np.int64) << 32) + cells[::-1, 0]
    order = np.unique(keys, return_index=True)[1]
    return cells[::-1][order], gids[::-1][order]


def _chunks(layer: Node) -> list[Node]:
    # An empty layer of an infinite map has a size, but neither chunks nor data.
    return layer.children("chunks") or ([layer] if layer.fields.get("data") else [])


def _area(chunk: Node) -> int:
    width, height = chunk.whole("width", None), chunk.whole("height", None)
    if width * height > limits.LEVEL_CELLS:
        size = f"{width:,} x {height:,}"
        raise chunk.error(f"a layer of {size} is over the limit of {limits.LEVEL_CELLS:,} cells")
    return width * height


def _chunk(layer: Node, chunk: Node) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
    try:
        gids = _decode(layer, chunk.fields.get("data"), _area(chunk))
    except (ValueError, zlib.error) as error:
        cause = error.cause if isinstance(error, FileError) else error
        raise chunk.error(f"layer {quoted(layer.label('name'))}: {cause}") from None
    filled = np.flatnonzero(gids & TILE_ID).astype(np.int32)
    y, x = np.divmod(filled, max(1, chunk.whole("width")))
    reach = limits.COORDINATE // 2
    x += chunk.whole("x", low=-reach, high=reach)
    y += chunk.whole("y", low=-reach, high=reach)
    return np.column_stack((x, y)), gids[filled]


def _decode(layer: Node, data: object, count: int) -> NDArray[np.uint32]:
    encoding = layer.text("encoding") or "csv"
    if isinstance(data, list):
        _check_count(len(data), count)
        if not set(map(type, data)) <= {int} or (data and not 0 <= min(data) <= max(data) < 2**32):
            raise ValueError("tile ids must be whole numbers of 32 bits")
        return np.array(data, np.uint32)
    if not isinstance(data, str):
        raise ValueError(f"the data must be text or a list, not {quoted(data)}")
    if encoding == "csv":
        return _from_csv(data, count)
    if encoding != "base64":
        raise ValueError(f"the encoding {quoted(encoding)} is not csv or base64")
    raw = _decompress(_from_base64(data), layer.text("compression"), 4 * count + 4)
    _check_count(len(raw) / 4, count)
    return np.frombuffer(raw, "<u4").astype(np.uint32)


def _from_csv(text: str, count: int) -> NDArray[np.uint32]:
    if not _CSV.fullmatch(text):
        raise ValueError("the data must be tile ids with commas between them")
    text = text.strip().removesuffix(",")
    _check_count(text.count(",") + bool(text), count)
    gids = np.fromstring(text, np.int64, sep=",")
    if gids.max(initial=0) >= 2**32:
        raise ValueError("tile ids must be whole numbers of 32 bits")
    return gids.astype(np.uint32)


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text.encode().translate(None, b" \t\r\n"), validate=True)
    except ValueError:
        raise ValueError("the data is not valid base64") from None


def _decompress(raw: bytes, compression: str, most: int) -> bytes:
    """At most `most` bytes, however much the data would give."""
    if not compression:
        return raw
    if compression == "zstd":
        return _from_zstd(raw, most)
    if compression not in ("zlib", "gzip"):
        raise ValueError(f"the compression {quoted(compression)} is not zlib, gzip or zstd")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # takes either header
    data = inflater.decompress(raw, most)
    if len(data) < most and not inflater.eof:
        raise ValueError("the compressed data is cut short")
    return data


def _from_zstd(raw: bytes, most: int) -> bytes:
    try:
        import zstandard
    except ImportError:
        advice = "install it, or save the map with zlib"
        raise ValueError(f"zstd compression needs the package zstandard: {advice}") from None
    try:
        return zstandard.ZstdDecompressor().stream_reader(raw).read(most)
    except zstandard.ZstdError as error:
        raise ValueError(error) from None


def _check_count(found: float, count: int) -> None:
    if found != count:
        amount = "more" if found > count else f"{int(found):,}"
        raise ValueError(f"its size calls for {count:,} tiles, but the data has {amount}")
