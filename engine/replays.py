"""Record a game's inputs, and play them again to find the first tick that comes out differently."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Union

import esper

from ..components._errors import counted
from ._entities.pending import Pending
from ._entities.state import loaded_pushes, saved_pushes
from ._errors import FileError, InvalidType, InvalidValue, StateError
from ._files.decoder import Decoder, Upgrade
from ._files.documents import MAX_BYTES, FilePath, read_document, write_document
from ._files.encoder import Encoder, encoded
from ._files.save_state import NEWEST, decode_state, encode_state, version_of
from ._state.hashing import hash_state, literal_hash
from ._state.snapshots import Snapshot
from ._tick.report import Report
from ._world import World, internals_of

__all__ = ["Recorder", "Recording", "Replay", "load", "replay", "save"]


class _Frame(NamedTuple):
    """A frame is one tick's inputs, and the state hash that followed."""

    pushes: list[Pending]
    args: tuple[Any, ...]
    state_hash: str
    has_queue: (
        bool  # whether any body then waited at a merge. If none did, the replay's do not count
    )


_Trail = Union[Snapshot, tuple["_Trail", _Frame]]  # noqa: UP007 (it names itself)
"""The way from a start to a state. Undo makes branches, which share their beginnings."""


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """`Recording` holds a start, and each tick's inputs with the state hash that followed.

    Its length is in ticks.
    """

    start: Snapshot
    _frames: tuple[_Frame, ...]

    def __len__(self) -> int:
        return len(self._frames)

    def __repr__(self) -> str:
        return f"<Recording of {counted(len(self), 'tick')} from tick {self.start.tick}>"


class Replay(NamedTuple):
    """`Replay` holds the world after the last tick or, if one differed, just after that one."""

    world: World
    diverged_at: int | None


class Recorder:
    """A recorder notes each tick's inputs, which are the pending pushes and the arguments.

    Call its `step` in place of the world's. For any other input, such as a click that builds, pass
    a value to `step` and act on it in `handle(world, *args)`, which runs before each tick, in the
    replay too.

    A recording follows the world through an undo. After a restore to a state that the recorder
    never saw, such as a loaded save, it starts anew from that state. If you step the world without
    the recorder, its next call raises `StateError`.
    """

    def __init__(self, world: World, *, handle: Callable[..., object] | None = None) -> None:
        self._world, self._handle = world, handle
        start = world.snapshot()
        self._trails: dict[str, _Trail] = {_hash_without_pushes(world): start}
        self._latest: tuple[Report, _Trail] = world.report, start

    def step(self, *args: Any) -> Report:
        """Step the world, and record it. After an undo, the recording goes on from that state.

        After a restore to a state that it never saw, such as a loaded save, it starts anew there.
        """
        world, trail = self._world, self._trail()
        pushes, kept = list(internals_of(world).state.pushes), copy.deepcopy(args)
        report = _play(world, self._handle, args)
        digest = world.state_hash()
        trail = trail, _Frame(pushes, kept, digest, bool(len(internals_of(world).state.queue)))
        pending = internals_of(world).state.pushes
        self._trails[_hash_without_pushes(world) if pending else digest] = trail
        self._latest = report, trail
        return report

    @property
    def recording(self) -> Recording:
        """All that led to the world's present state."""
        frames, trail = [], self._trail()
        while not isinstance(trail, Snapshot):
            trail, frame = trail
            frames.append(frame)
        return Recording(trail, tuple(reversed(frames)))

    def _trail(self) -> _Trail:
        if self._world.report is self._latest[0]:
            return self._latest[1]
        if (key := _hash_without_pushes(self._world)) not in self._trails:
            if not internals_of(self._world).ticker.is_just_restored:
                raise StateError(
                    f"the world at tick {self._world.tick} is in no state that was recorded: "
                    "step it only through the recorder"
                )
            self._trails[key] = self._world.snapshot()
        return self._trails[key]


def replay(
    recording: Recording,
    systems: Iterable[esper.Processor],
    *,
    handle: Callable[..., object] | None = None,
) -> Replay:
    """Play a recording in a new world, stopping at the first tick whose state differs."""
    world = World(systems)
    world.restore(recording.start)
    for frame in recording._frames:
        internals_of(world).state.pushes = list(frame.pushes)
        report = _play(world, handle, copy.deepcopy(frame.args))
        if not _matches(world, frame):
            return Replay(world, report.tick)
    return Replay(world, None)


def _matches(world: World, frame: _Frame) -> bool:
    """A recording that kept no queue at merges still matches, until the queue changes a move."""
    internals, digest = internals_of(world), frame.state_hash
    left_out: dict[str, object] = {} if frame.has_queue else {"queue": []}
    if hash_state(internals.state, internals.pages, **left_out) == digest:
        return True
    try:
        return literal_hash(internals.state, internals.pages) == digest
    except StateError:  # then the first release could not have recorded this state
        return False


def _hash_without_pushes(world: World) -> str:
    """Pending pushes are the next tick's input, and so no part of the state that it starts from."""
    internals = internals_of(world)
    return hash_state(internals.state, internals.pages, pushes=[])


def _play(world: World, handle: Callable[..., object] | None, args: tuple[Any, ...]) -> Report:
    if handle:
        handle(world, *args)
    return world.step(*args)


def save(recording: Recording, path: FilePath) -> None:
    """Write a recording, as `saves.save` writes a world."""
    if not isinstance(recording, Recording):
        raise InvalidType(f"save takes `recorder.recording` and then the path, not {recording!r}")
    start = World()
    start.restore(recording.start)
    state = internals_of(start).state
    encoder = Encoder(state.entities)

    def encode() -> dict[str, Any]:
        return encode_state(state, encoder) | {
            "ticks": [
                {
                    "pushes": saved_pushes(pushes),
                    "args": encoded(encoder, list(args), f"the arguments of tick {tick}"),
                    "hash": digest,
                    **({"queue": True} if queued else {}),
                }
                for tick, (pushes, args, digest, queued) in enumerate(recording._frames, state.tick)
            ]
        }

    try:
        body = encoder.twice(encode)
    except InvalidValue as error:
        raise FileError(path, str(error)) from error
    decoder = Decoder(encoder.types.values(), {}, {})
    version = max(version_of(body), 2 * any(frame.has_queue for frame in recording._frames))
    write_document(path, "replay", version, body, lambda written, _: _decoded(written, decoder))


def load(
    path: FilePath,
    *,
    components: Iterable[type] = (),
    renamed: Mapping[str, type] | None = None,
    upgrades: Mapping[type, Upgrade] | None = None,
    max_bytes: int = MAX_BYTES,
    verify: bool = True,
) -> Recording:
    """Read a recording. The arguments are those of `saves.load`."""
    decoder = Decoder(components, renamed or {}, upgrades or {})
    with read_document(path, "replay", NEWEST, max_bytes, verify) as body:
        start, frames = _decoded(body, decoder)
    return Recording(start.snapshot(), frames)


def _decoded(body: dict[str, Any], decoder: Decoder) -> tuple[World, tuple[_Frame, ...]]:
    start = World()
    decode_state(body, internals_of(start).state, decoder)
    return start, tuple(
        _Frame(
            loaded_pushes(tick["pushes"]),
            tuple(decoder.decode(tick["args"])),
            tick["hash"],
            "queue" in tick,
        )
        for tick in body["ticks"]
    )
