"""Run the benchmarks and print a Markdown table."""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cpuinfo

from . import (
    chart,
    costs,
    drawing,
    games,
    geometry,
    own_systems,
    puzzles,
    rays,
    roguelike,
    store,
    ticks,
)
from .measure import Figure, Row, Settings, rows_from

PUBLISHED = (
    games.colony_game,
    games.factory_game,
    ticks.crowd_tick,
    ticks.crowd_growth,
    store.colony_state,
    store.colony_creation,
    own_systems.query_loop,
    store.esper_touches,
    puzzles.small_level,
    puzzles.single_moves,
    puzzles.solver,
    rays.many_rays,
    rays.one_ray,
    geometry.sight,
    roguelike.distance_fields,
    roguelike.field_of_view,
    costs.start_up,
    costs.compiling,
)
CHECKS = (
    store.one_change,
    store.colony_ticks,
    rays.threads_and_outliers,
    rays.moving_lines,
    geometry.segment_pairs,
    geometry.all_crossings,
    roguelike.monsters,
    roguelike.windows,
    ticks.crowd_blame,
    ticks.barrier_tick,
    ticks.beside_resting,
    ticks.beside_sleeping,
    ticks.among_fences,
    ticks.growth,
    own_systems.array_system,
    own_systems.array_scheduler,
    own_systems.sight_by_id,
    drawing.scrolling_map,
    costs.unwarmed,
)
"""These mostly hold Jostle to itself, as on how a cost grows. The manual leaves them out."""

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (*PUBLISHED, *CHECKS)}


def _rows_of(name: str, settings: Settings) -> list[Row]:
    """Each run has a new process, since esper's loop is slower in a used heap."""
    if settings.tiny:
        return rows_from(BENCHMARKS[name], settings)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(rows_from, BENCHMARKS[name], settings).result()


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS)
    parser.add_argument("--checks", action="store_true", help="add those that are not published")
    parser.add_argument("--runs", type=int, default=5, help="how many runs to take the median of")
    parser.add_argument("--tiny", action="store_true", help="only check that all run and agree")
    parser.add_argument("--maps", type=Path, help="a folder of CSV files of x0,y0,x1,y1")
    parser.add_argument("--griddly", metavar="PYTHON", help="an interpreter that has Griddly")
    parser.add_argument("--chart", type=Path, help="write a PNG here")
    return parser.parse_args()


def main() -> None:
    options = _options()
    settings = Settings(options.tiny, options.maps, options.griddly)
    chosen = PUBLISHED + CHECKS if options.checks or options.tiny else PUBLISHED
    names = options.only or [benchmark.__name__ for benchmark in chosen]
    runs = []
    # A benchmark's runs lie far apart, so that its range shows how the machine's load varies.
    for number in range(1 if options.tiny else options.runs):
        print(f"run {number + 1}", file=sys.stderr)
        runs.append([row for name in names for row in _rows_of(name, settings)])
    figures = [Figure.of(rows) for rows in zip(*runs, strict=True)]
    print("| Work | Median | Range | Bar | Measured |\n|---|---|---|---|---|", *figures, sep="\n")
    print(f"\nRuns: {len(runs)}. Processor: {cpuinfo.get_cpu_info()['brand_raw']}.")
    if options.tiny:
        print("The scenes were tiny, so these figures mean nothing.")
    for flag, what in (("maps", "real maps"), ("griddly", "Griddly")):
        if not getattr(options, flag):
            print(f"Not measured: {what} (see --{flag}).")
    if options.chart:
        chart.draw(figures, options.chart)


if __name__ == "__main__":
    main()
