"""The root of Jostle's errors, and a helper for their words. Every layer can import these."""


class JostleError(Exception):
    """`JostleError` is the base of every error that Jostle raises on purpose."""


class InvalidValue(JostleError, ValueError):
    """An argument has a value that cannot be used."""


class InvalidType(JostleError, TypeError):
    """An argument is the wrong kind of thing."""


def counted(count: int, one: str, many: str = "") -> str:
    """Return "1 tick" or "2 ticks". `many` is needed only if it is not `one` with an s."""
    return f"{count} {one if count == 1 else many or one + 's'}"
