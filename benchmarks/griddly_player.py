"""Play a level in Griddly, once for each line of input. It runs under Griddly's own Python."""

import json
import sys
import time

from griddly import GymWrapper, gd


def main() -> None:
    vector = gd.ObserverType.VECTOR
    game = GymWrapper(
        "Single-Player/GVGAI/sokoban.yaml", player_observer_type=vector, global_observer_type=vector
    )
    for task in map(json.loads, sys.stdin):
        game.reset(level_string="\n".join(task["rows"]))
        start = time.perf_counter()
        for action in task["actions"]:
            game.step(action)
        seconds = time.perf_counter() - start
        objects = game.get_state()["Objects"]
        cells = [list(each["Location"]) for each in objects if each["Name"] in ("box", "avatar")]
        print(json.dumps({"seconds": seconds, "cells": sorted(cells)}), flush=True)


if __name__ == "__main__":
    main()
