"""The smallest closed set of greatest score, by augmenting paths. It suits hundreds of bodies."""

from collections import Counter


def best_closed_set(score, ahead):
    """`score` has a number for each body, and `ahead` the bodies that it would have to move."""
    balance, flow = dict(score), Counter()
    behind = {e: [other for other in score if e in ahead[other]] for e in score}
    while True:
        came_from = {e: None for e in score if balance[e] > 0}
        found = list(came_from)
        for e in found:
            for other in [*ahead[e], *(b for b in behind[e] if flow[b, e] > 0)]:
                if other not in came_from:
                    came_from[other] = e
                    found.append(other)
        lacking = next((e for e in found if balance[e] < 0), None)
        if lacking is None:
            return set(found)
        balance[lacking] += 1
        while (before := came_from[lacking]) is not None:
            flow[before, lacking] += 1
            flow[lacking, before] -= 1
            lacking = before
        balance[lacking] -= 1
