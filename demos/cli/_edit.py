"""`jostle edit`: open the level editor."""

from argparse import Namespace
from contextlib import closing

from ...systems import view
from ._terminal import warn


def edit(options: Namespace) -> int:
    """Edit a file's levels in a window, and return the exit status."""
    run_in_a_window = view.run_in_a_window  # without pygame, this raises and names the extra
    from ..editor.editor import Editor
    from ..editor.project import Project
    from ..editor.search import Search

    project = Project(options.file, options.level, options.encoding)
    try:
        with closing(Search()) as search:
            run_in_a_window(lambda scale: Editor(project, search, scale))
    finally:
        if project.has_unsaved_work:  # the window has closed with no chance to ask
            warn(f"the unsaved levels are in {project.save_a_copy()}")
    return 0
