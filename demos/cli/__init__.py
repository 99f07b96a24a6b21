"""The `jostle` command."""

import os
import sys
import warnings
from collections.abc import Sequence

from ...engine import JostleError
from .. import user_code
from ._arguments import parser
from ._play import play
from ._terminal import flush, warn

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. The exit status is 1 if a solution fails, and 2 for bad input."""
    options = None
    try:
        options = (top := parser()).parse_args(arguments)
        if "command" not in options:
            top.print_help()
            return 0
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(message)
            status: int = options.command(options)
        flush()
    except BrokenPipeError:  # as under `| head`; Python would fail again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        warn("interrupted")
        return 130
    except SystemExit as error:
        if options is None or options.command is play:  # there a game may end itself
            raise
        warn(*user_code.described(error, getattr(options, "file", "")))
        return 2
    except Exception as error:
        file = getattr(options, "file", "")
        if not (isinstance(error, JostleError) or user_code.is_code(file)):
            raise
        warn(*user_code.described(error, file) if file else [error])
        return 2
    return status
