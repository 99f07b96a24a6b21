"""Play a level in Griddly and time it. It runs under Griddly's own Python, without Jostle."""

import json
import statistics
import sys
import time

from griddly import GymWrapper, gd


def main() -> None:
    task, vector = json.load(sys.stdin), gd.ObserverType.VECTOR
    game = GymWrapper(
        "Single-Player/GVGAI/sokoban.yaml", player_observer_type=vector, global_observer_type=vector
    )
    times = []
    for _ in range(9):
        game.reset(level_string="\n".join(task["rows"]))
        start = time.perf_counter()
        for action in task["actions"]:
            game.step(action)
        times.append(time.perf_counter() - start)
    cells = [
        list(o["Location"]) for o in game.get_state()["Objects"] if o["Name"] in ("box", "avatar")
    ]
    print(json.dumps({"seconds": statistics.median(times), "cells": sorted(cells)}))


if __name__ == "__main__":
    main()
