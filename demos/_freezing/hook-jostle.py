"""PyInstaller runs this for a game that imports Jostle."""

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

# Saves name components by module, and the view imports its modules by name.
hiddenimports = [
    module
    for package in ("components", "engine", "systems")
    for module in collect_submodules(f"jostle.{package}")
]
datas = collect_data_files("jostle.demos", subdir="levels") + copy_metadata("jostle")
