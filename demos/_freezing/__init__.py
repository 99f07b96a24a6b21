"""The hooks that tell PyInstaller what it cannot see. pyproject.toml registers them."""

from pathlib import Path


def hook_folders() -> list[str]:
    """Return the folder that holds the hooks."""
    return [str(Path(__file__).parent)]
