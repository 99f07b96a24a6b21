"""Draw how far each row is above or below its bar."""

from pathlib import Path

import matplotlib.figure

from .measure import Figure, rounded


def draw(figures: list[Figure], path: Path) -> None:
    rows = [each.row for each in figures]
    judged = [(row, margin) for row in reversed(rows) if (margin := row.margin)]
    figure = matplotlib.figure.Figure(figsize=(9, 1.2 + 0.3 * len(judged)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [row.work.replace("`", "") for row, _ in judged],
        [margin - 1 for _, margin in judged],
        left=1,
        color=["#2a7f9e" if margin >= 1 else "#d1495b" for _, margin in judged],
    )
    axes.bar_label(
        bars, [f"{rounded(row.value)} {row.unit}" for row, _ in judged], padding=3, fontsize=8
    )
    axes.set_xscale("log")
    margins = [1, *(margin for _, margin in judged)]
    axes.set_xticks([0.5, 1, 2, 4, 8], ["0.5", "1", "2", "4", "8"])
    axes.set_xticks([], minor=True)
    axes.set_xlim(min(margins) / 1.4, max(margins) * 1.4)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("times over its bar (red falls short)\nlabels are the measured figures")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(y=0.01)
    figure.savefig(path, dpi=100)
