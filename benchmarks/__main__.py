"""Run the benchmarks and print a Markdown table."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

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
from .measure import Row, Settings, rows_from

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        games.colony_game,
        games.factory_game,
        ticks.crowd_tick,
        store.colony_state,
        store.colony_creation,
        store.one_change,
        store.colony_ticks,
        store.esper_touches,
        rays.many_rays,
        rays.threads_and_outliers,
        rays.one_ray,
        rays.moving_lines,
        geometry.segment_pairs,
        geometry.all_crossings,
        geometry.sight,
        roguelike.distance_field,
        roguelike.field_of_view,
        roguelike.monsters,
        ticks.crowd_blame,
        ticks.barrier_tick,
        ticks.beside_resting,
        ticks.beside_sleeping,
        ticks.among_fences,
        puzzles.small_level,
        puzzles.many_boards,
        puzzles.solver,
        ticks.crowd_growth,
        ticks.growth,
        own_systems.query_loop,
        own_systems.array_system,
        own_systems.array_scheduler,
        own_systems.sight_by_id,
        drawing.scrolling_map,
        costs.creation,
        costs.undo,
        costs.start_up,
        costs.unwarmed,
    )
}


def _rows_of(name: str, settings: Settings) -> list[Row]:
    """Each benchmark has a new process, since esper's loop is slower in a used heap."""
    if settings.tiny:
        return rows_from(BENCHMARKS[name], settings)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(rows_from, BENCHMARKS[name], settings).result()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--tiny", action="store_true", help="only check that they run and agree")
    parser.add_argument("--maps", type=Path, help="a folder of CSV files of x0,y0,x1,y1")
    parser.add_argument("--griddly", metavar="PYTHON", help="an interpreter that has Griddly")
    parser.add_argument("--chart", type=Path, help="write a PNG here")
    options = parser.parse_args()
    settings, rows = Settings(options.tiny, options.maps, options.griddly), []
    print("| Work | Result | Bar | Measured |\n|---|---|---|---|")
    for name in options.only:
        for row in _rows_of(name, settings):
            rows.append(row)
            print(row, flush=True)
    if options.tiny:
        print("\nThe scenes were tiny, so these figures mean nothing.")
    for flag, what in (("maps", "real maps"), ("griddly", "Griddly")):
        if not getattr(options, flag):
            print(f"Not measured: {what} (see --{flag}).")
    if options.chart:
        chart.draw(rows, options.chart)


if __name__ == "__main__":
    main()
