"""One tick: its systems, its schedule, its claims and its report."""
