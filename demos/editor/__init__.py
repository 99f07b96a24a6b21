"""The level editor. It uses the view through public calls alone, as any game would.

| Module | Holds |
|---|---|
| `drafts` | a level as it is being painted |
| `toml_text` | how drafts go into a file's text, which otherwise stays as it is |
| `project` | the game's code and its level file: loading, reloading and saving |
| `search` | the solver, in a process of its own |
| `editor` | what the keys and the mouse do |
| `picture` | the window's layout |
"""
