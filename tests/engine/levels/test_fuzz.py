"""Damaged files give a level or a FileError. JOSTLE_FUZZ_ROUNDS makes the run longer."""

import os
import random
import re
import shutil
from types import SimpleNamespace

import pytest

from jostle.components import Body
from jostle.engine import FileError, World
from jostle.engine.levels import TiledMap, read_levels, spawn_level

ROUNDS = int(os.environ.get("JOSTLE_FUZZ_ROUNDS", "250"))
TOKEN = re.compile(rb'"[^"\n]*"|[\w.-]+|\s+|.', re.DOTALL)
NASTY = [
    *b"0 -1 1e999 nan inf 4294967296 99999999999999999999 null true [] {} [[]] 2000-01-01".split(),
    *b'"" "-1" "nan" "1e300" "0" "." "class" "list" "\\u0000" "\\ud800" "yard.tmx"'.split(),
    *b"( ) | 9( [ ] { } < > & &#0; ''' \\ , = ; :: # @ * Title: Solution Comment:".split(),
    *(b"\0", b"\t", b"\r", b"\n", b"\n\n", b"\x1b", b"\xff\xfe", "²٣\u2028".encode(), b"9" * 5000),
]


def damaged(data, rng):
    tokens = TOKEN.findall(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(tokens) + 1)
        match rng.randrange(7):
            case 0:
                del tokens[at : at + rng.choice([1, 4, 1000])]
            case 1:
                tokens.insert(at, rng.choice(NASTY))
            case 2:
                tokens[at:at] = tokens[rng.randrange(at + 1) :][: rng.randrange(30)]
            case 3:
                tokens.insert(at, rng.randbytes(rng.randrange(4)))
            case _:
                # A value for a value keeps the syntax, and so reaches the code behind the parser.
                values = [i for i, token in enumerate(tokens) if re.match(rb'["\d]', token)]
                if values:
                    other = tokens[rng.choice(values)]
                    tokens[rng.choice(values)] = rng.choice([other, rng.choice(NASTY[:24])])
    return b"".join(tokens)


def spawn(level):
    if isinstance(level, TiledMap):
        solid = [layer.name for layer in level.layers]
        spawn_level(World(), level, solid=solid, legend={"crate": Body(), "things": []})
    else:
        classes = [type(name, (SimpleNamespace,), {}) for name in ("Player", "Goal")]
        spawn_level(World(), level, components=classes)


@pytest.mark.parametrize(
    ("victim", "opened"),
    [
        ("pair.sok", "pair.sok"),
        ("pair.sol", "pair.sok"),
        ("pair.slc", "pair.slc"),
        ("yard.toml", "yard.toml"),
        ("yard.tmx", "yard.tmx"),
        ("yard.tmj", "yard.tmj"),
        ("endless.tmx", "endless.tmx"),
        ("parts.tsx", "yard.tmx"),
        ("crate.tx", "yard.tmj"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*tileset .* is missing")
def test_a_damaged_file_raises_only_file_errors(victim, opened, samples, tmp_path):
    folder = shutil.copytree(samples, tmp_path / "samples")
    original = (
        b"Corner\n2d2r2uL\n\nCaf\xe9\n8r2(R)\n"
        if victim == "pair.sol"
        else (samples / victim).read_bytes()
    )
    refused = 0
    for seed in range(ROUNDS):
        (folder / victim).write_bytes(damaged(original, random.Random(seed)))
        try:
            result = read_levels(folder / opened)
            spawn(result.levels[0])
        except FileError as error:
            errors = [error]
        else:
            errors = result.errors
            assert not any(re.search(r"[\x00-\x1f]", level.title) for level in result.levels)
        assert all(str(error).isprintable() for error in errors)
        refused += bool(errors)
    assert 0 < refused < ROUNDS
