"""A component that names another entity, and goes when that one does."""

from dataclasses import FrozenInstanceError, dataclass, field
from typing import Any, dataclass_transform

from . import _checks as check

_DESPAWNS = "__despawns__"


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True)
class Link:
    """`Link` is a frozen component whose `target` is an entity. Derive a class for each meaning.

    When the target is despawned, the link is removed. With `class HeldBy(Link, despawns=True)`, the
    link's own entity is despawned too. A subclass is a dataclass, so it may have more fields.
    """

    target: int

    def __init_subclass__(cls, *, despawns: bool | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if despawns is not None:
            setattr(cls, _DESPAWNS, check.flag("despawns", despawns))
        if (own := cls.__post_init__) is not Link.__post_init__:
            cls.__post_init__ = _after_the_check(own)  # type: ignore[method-assign]
        if "__dataclass_fields__" not in vars(cls):
            dataclass(frozen=True)(cls)
            # A game's own @dataclass(frozen=True) would refuse to replace these two.
            del cls.__setattr__, cls.__delattr__

    def __post_init__(self) -> None:
        check.set_fields(self, target=check.entity_id("target", self.target))


def _after_the_check(own: Any) -> Any:
    """A subclass's `__post_init__` need not call the one that it replaces."""

    def __post_init__(link: Link, *more: Any) -> None:
        Link.__post_init__(link)
        own(link, *more)

    return __post_init__


def _refuse_change(link: Link, name: str, *_: object) -> None:
    raise FrozenInstanceError(f"cannot change {name!r}: a link is frozen, so add a new one")


Link.__setattr__ = Link.__delattr__ = _refuse_change  # type: ignore[assignment, method-assign]


def despawns_with_target(kind: type) -> bool:
    """Tell whether an entity with a link of this type goes when its target does."""
    return getattr(kind, _DESPAWNS, False)
