"""`python -m jostle.demos` is the `jostle` command."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
