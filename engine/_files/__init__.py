"""The file format that saves and replays share.

A save is of version 1, 2 or 3, and every later release opens all three. The file is one JSON
object. Its fields are `format`, `version`, `checksum`, `tick`, `next_id`, `pushes`, `contacts` (the
bodies on sensors), `resources` (as key-value pairs) and `entities` (one to a line).

The checksum is the SHA-256 of all fields but `format`, `version` and itself, as
`json.dumps(..., sort_keys=True)` writes them.

Version 2 adds `queue`, the bodies that wait at merges. It has a list for each tick in which some of
them joined, earliest first. In a replay, a tick whose hash covers such bodies has `"queue": true`.
A file that needs neither field is written as version 1.

Version 3 is for a world that has packed components. In place of `entities`, it has `ids` and
`columns`, in which numbers are little-endian bytes in base64. `ids` holds all ids as int64, in
order. Each column has a type's name in `$as`, and in `who` a bit for each id that has the type,
the highest bit first. Its values take one of three forms:

| Fields of a column | Values |
|---|---|
| `cells` | positions, as pairs of int32 |
| `fields` | for each field of a packed type: its name, its NumPy type and its numbers |
| `values`, `codes` | the distinct objects and, if they are several, a uint32 index for each id |

In version 3, an array of more than 64 numbers is written as bytes too. The shapes in such a save
may have up to 2^25 cells in all, and its lines as many points.

Values that plain JSON cannot express are written with keys that start with `$`:

| JSON | Value |
|---|---|
| `{"$": "Bag", "items": [...]}` | an instance and its fields; built-in types start with `jostle.` |
| `{"$": "Colour", "name": "RED"}` | a member of an enum |
| `{"$": "tuple", "of": [...]}` | a standard type that JSON lacks |
| `{"$": "pygame.Color", "$of": [...]}` | one of pygame's values, or a subclass of one |
| `{"$": "live position", "of": [7, 3, 4]}` | esper's view of entity 7, which is at (3, 4) |
| `{"$": "Bag", "$extra": {...}}` | attributes that are not among the fields |
| `{"$first": 0, "value": ...}`, `{"$again": 0}` | one mutable object in several places |
| `{"$type": "Bag"}` | a class, such as a key of the resources |
| `{"$as": "Base", "value": ...}` | a component filed under esper's `type_alias` |

A replay file is a save with a list of `ticks`.
"""
