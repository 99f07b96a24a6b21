"""Solve a demo's level for each line of input, with whichever Jostle comes first on the path."""

import json
import sys
import time
from functools import cache

from jostle.demos.catalog import demo_levels
from jostle.demos.solver import solve


@cache
def count_states(name: str, number: int) -> int:
    game, states = demo_levels(name)[number], set()
    fingerprint = game.fingerprint

    def noted(world: object) -> str:
        states.add(text := fingerprint(world))
        return text

    game.fingerprint = noted
    solve(game)
    return len(states)


def main() -> None:
    for name, number in map(json.loads, sys.stdin):
        game, states = demo_levels(name)[number], count_states(name, number)
        start = time.perf_counter()
        length = len(solve(game))
        seconds = (time.perf_counter() - start) / states
        print(json.dumps({"seconds": seconds, "length": length}), flush=True)


if __name__ == "__main__":
    main()
