"""PyInstaller runs this for a game that imports Jostle. It finds the modules by itself."""

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

datas = collect_data_files("jostle.demos", includes=["levels/*", "new_game/*"]) + copy_metadata(
    "jostle"
)
