"""The root of Jostle's errors. It lives in the lowest layer so that every layer can raise it."""


class JostleError(Exception):
    """`JostleError` is the base of every error that Jostle raises on purpose."""


class InvalidValue(JostleError, ValueError):
    """An argument has a value that cannot be used."""


class InvalidType(JostleError, TypeError):
    """An argument is the wrong kind of thing."""
