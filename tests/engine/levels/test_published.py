"""Other people's files, against answers that were worked out without Jostle."""

import json

from jostle.engine.levels import read_levels, read_sokoban, read_tiled


def test_level_counts(published, refusal):
    folder = published / "sokoban"
    for name, count in json.loads((folder / "level_counts.json").read_text()).items():
        if count:
            collection = read_levels(folder / name)
            assert (len(collection.levels), collection.errors) == (count, ()), name
        else:
            refusal(read_levels, folder / name)


def test_titles_and_solution_lengths(published):
    expected = json.loads((published / "sokoban/solved.expected.json").read_text())
    levels = read_sokoban(published / "sokoban/solved.sok").levels
    found = [(level.title, len(level.solutions[0])) for level in levels]
    assert found == [(each["title"], each["moves"]) for each in expected]


def test_titles_above_below_and_in_keys(published):
    def titles(name):
        return [level.title for level in read_sokoban(published / "sokoban" / name).levels]

    assert titles("microban.xsb") == [str(n) for n in range(1, 156)]
    assert titles("hard_003.txt") == [str(n) for n in range(332)]
    assert titles("SokEvo.sok") == [f"Level {n}" for n in range(1, 108)]


def test_a_solution_file_equals_the_plain_solution(published):
    (level,) = read_sokoban(published / "sokoban/gri0001.sok").levels
    plain = read_sokoban(published / "sokoban/solved.sok").levels[0]
    assert (level.rows, level.solutions) == (plain.rows, (plain.solutions[0].lower(),))


def test_files_written_to_try_parsers(published):
    mixed = read_sokoban(published / "sokoban/Parsing.sok")
    assert (len(mixed.levels), [error.line for error in mixed.errors]) == (11, [227])
    hollow = read_sokoban(published / "sokoban/Interior_empty_rows.sok")
    assert [level.height for level in hollow.levels] == [9, 12, 3, 6, 3, 9, 9, 9]


def test_tiled_maps(published, refusal):
    folder = published / "tiled"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if "refused" in expected:
            assert expected["refused"] in refusal(read_tiled, folder / name).cause
        else:
            layers = read_tiled(folder / name).layers
            assert [[layer.kind, layer.count] for layer in layers] == expected["layers"], name
