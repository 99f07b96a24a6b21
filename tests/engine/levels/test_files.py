"""What all the readers share: encodings, the choice of format, and limits."""

import base64
import os
import shutil
import tracemalloc
import zlib

import pytest
import zstandard

from jostle.engine import FileError, InvalidType, InvalidValue
from jostle.engine.levels import read_levels, read_sokoban, read_tiled, read_toml

NAMES = ["pair.sok", "pair.slc", "yard.toml", "yard.tmx", "yard.tmj"]
SAVES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "trailing space": lambda text: text.replace("\n", " \t\n").encode(),
    "indented": lambda text: text.replace("\n", "\n\t").encode(),
    "blank lines at the end": lambda text: (text + "\n\n\x1a").encode(),
}
MAP = '<map orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">{}</map>'
BOARD = "5#|#@$.#|5#\n"


@pytest.fixture
def beside_samples(samples, tmp_path, write):
    shutil.copy(samples / "parts.tsx", tmp_path)
    shutil.copy(samples / "crate.tx", tmp_path)
    return write


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", NAMES)
def test_however_a_file_is_saved(samples, beside_samples, name, save):
    path = beside_samples(name.upper(), SAVES[save]((samples / name).read_text("utf-8")))
    assert read_levels(path).levels == read_levels(samples / name).levels


@pytest.mark.parametrize("name", NAMES)
def test_content_tells_the_format_where_the_name_does_not(samples, beside_samples, name):
    path = beside_samples("download.txt", (samples / name).read_bytes())
    assert read_levels(path).levels == read_levels(samples / name).levels


def test_xml_may_declare_its_encoding_after_blank_lines(samples, write):
    text = (samples / "pair.slc").read_text("utf-8").replace("UTF-8", "windows-1251")
    path = write("set.slc", ("\n\n" + text.replace("Café", "Склад")).encode("cp1251"))
    level = read_levels(path).levels[0]
    assert (level.title, level.line) == ("Склад", 9)


READERS = {"sok": read_sokoban, "slc": read_sokoban, "toml": read_toml, "tmx": read_tiled}
TITLED = {
    "sok": "{}\n\n" + BOARD,
    "slc": '<SokobanLevels><Level Id="{}"><L>5#|#@$.#|5#</L></Level></SokobanLevels>',
    "toml": 'title = "{}"\nmap = "."\n',
    "tmx": MAP.format('<properties><property name="title" value="{}"/></properties>'),
}


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize(("title", "encoding"), [("Склад", "cp1251"), ("倉庫番", "shift_jis")])
def test_any_other_encoding_can_be_named(write, kind, title, encoding):
    path = write(f"a.{kind}", TITLED[kind].format(title).encode(encoding))
    assert read_levels(path, encoding=encoding).levels[0].title == title
    read = READERS[kind](path, encoding=encoding)
    assert getattr(read, "levels", [read])[0].title == title


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("title", ["Größe “zwei” für 5 €", "é", "Ángel", "Île à l'œil"])
def test_a_western_title_needs_no_encoding(write, kind, encoding, title):
    path = write(f"a.{kind}", TITLED[kind].format(title).encode(encoding))
    assert read_levels(path).levels[0].title == title


@pytest.mark.parametrize(
    "content",
    [
        b"Caf\xe9 \x81\n\n" + BOARD.encode(),
        b"\xef\xbb\xbf; Caf\xe9\n\n" + BOARD.encode(),
        BOARD.encode() + b"Title: Caf\xe9\x1a",
        (BOARD + "\x1a" * 128).encode("utf-16-le"),
        ("\x1b[1m\x1b[0m" * 9 + "\n\n" + BOARD).encode("utf-16-be"),
        ("Склад\n" + BOARD).encode("utf-16-le"),
        b'<?xml version="1.0" encoding="no-such"?>' + TITLED["slc"].encode(),
        b'<?xml version="1.0" encoding="UTF-16"?>' + TITLED["slc"].format("é").encode("latin-1"),
    ],
)
def test_a_stray_byte_or_a_false_declaration_costs_no_level(write, content):
    assert read_levels(write("a.sok", content)).levels[0].rows[1] == "#@$.#"


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_utf_8_mark_before_western_text_is_dropped(write, kind, encoding):
    text = (BOARD + "Title: {}\n" if kind == "sok" else TITLED[kind]).format("Café")
    path = write(f"a.{kind}", b"\xef\xbb\xbf" + text.encode("cp1252"))
    assert read_levels(path, encoding=encoding).levels[0].title == "Café"


def test_the_only_accent_may_come_late_in_a_large_file(write):
    path = write("a.sok", ("; filler\n" * 50_000 + "\nCafé\n\n" + BOARD).encode("cp1252"))
    assert read_levels(path).levels[0].title == "Café"


def test_a_solution_file_has_its_collections_encoding(write):
    write("a.sol", "Цех\nR\n".encode("cp1251"))
    path = write("a.sok", "\n\n".join(["Склад", BOARD, "Цех", BOARD]).encode("cp1251"))
    assert [x.solutions for x in read_levels(path, encoding="cp1251").levels] == [(), ("R",)]


def test_a_wrong_or_unknown_encoding_is_named(write):
    path = write("a.sok", b"Caf\xe9\n\n" + BOARD.encode())
    with pytest.raises(FileError, match="this is not utf-8 text"):
        read_levels(path, encoding="utf-8")
    for unknown in ("klingon", "zlib", 1251):
        with pytest.raises(InvalidValue, match="unknown encoding"):
            read_levels(path, encoding=unknown)


def test_what_is_not_a_level_file(tmp_path, write, refusal):
    assert "folder" in refusal(read_levels, tmp_path).cause
    assert "No such file" in refusal(read_levels, tmp_path / "gone.sok").cause
    assert "not a text file" in refusal(read_levels, write("a.png", bytes(range(256)))).cause
    assert "not a Tiled map" in refusal(read_levels, write("a.json", '{"name": 1}')).cause
    with pytest.raises(InvalidType):
        read_levels(3)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_linked_pipe_is_not_opened(tmp_path, write, refusal):
    os.mkfifo(tmp_path / "pipe.tsx")
    path = write("map.tmx", MAP.format('<tileset firstgid="1" source="pipe.tsx"/>'))
    assert "not a regular file" in refusal(read_levels, path).cause


def packed(compression, side, megabytes, layers=1):
    packer = (
        zlib.compressobj(1) if compression == "zlib" else zstandard.ZstdCompressor().compressobj()
    )
    raw = b"".join(packer.compress(bytes(1 << 20)) for _ in range(megabytes)) + packer.flush()
    data = f'<data encoding="base64" compression="{compression}">{base64.b64encode(raw).decode()}'
    return MAP.format(f'<layer width="{side}" height="{side}">{data}</data></layer>' * layers)


BOMBS = {
    "run.sok": (lambda: "999999999999999999999#|#@$.#", "cells"),
    "groups.sok": (lambda: "999(999(999(#)))|#@$.#", "cells"),
    "rows.sok": (lambda: "999999(#|)#@$.#", "a side"),
    "ragged.sok": (lambda: "9000#|9000(#|)#@$.#", "cells"),
    "deep.sok": (lambda: "(" * 99 + "#@$.#" + ")" * 99, "nesting"),
    "moves.sok": (lambda: BOARD + "Solution\n9999(9999(9999r))", "moves"),
    "lines.sok": (lambda: "\n" * 2_000_001, "lines"),
    "entities.slc": (lambda: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entity"),
    "deep.tmx": (lambda: MAP.format("<group>" * 9999), "nesting"),
    "zlib.tmx": (lambda: packed("zlib", 2, 32), "has more"),
    "zstd.tmx": (lambda: packed("zstd", 2, 32), "has more"),
    "wide.tmx": (lambda: packed("zstd", 99999, 1), "cells"),
    "layers.tmx": (lambda: packed("zstd", 2048, 16, layers=9), "32,000,000 cells"),
    "deep.tmj": (lambda: '{"a":' + "[" * 99 + "]" * 99 + "}", "nesting"),
    "deeper.tmj": (lambda: '{"a":' * 99999 + "1" + "}" * 99999, "nesting"),
    "many.tmj": (lambda: '{"a":[' + "[]," * 1_000_000 + "0]}", "JSON objects"),
    "deep.toml": (lambda: "map = " + "[" * 9999, "nesting"),
    "dotted.toml": (lambda: "a." * 9999 + "a = 1", "nesting"),
    "moves.toml": (lambda: "solution = '99999999999.'", "moves"),
    "large.toml": (lambda: "#" * (9 << 20), "8 MiB"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_in_little_memory(write, name):
    make, cause = BOMBS[name]
    path = write(name, make())
    tracemalloc.start()
    try:
        errors = read_levels(path).errors
    except FileError as error:
        errors = [error]
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert cause in errors[0].cause
    assert peak < 20 << 20


def test_small_bombs_add_up(write, refusal):
    path = write("set.sok", BOARD + "\nSolution\n9999999r\n" * 6)
    assert "50,000,000 moves" in refusal(read_levels, path).cause
