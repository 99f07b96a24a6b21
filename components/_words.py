"""Put numbers into messages."""


def counted(count: int, one: str, many: str = "") -> str:
    """Return "1 tick" or "2 ticks". `many` is needed only if it is not `one` with an s."""
    return f"{count} {one if count == 1 else many or one + 's'}"
