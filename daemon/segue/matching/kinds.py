"""Every kind of match, by name."""

from segue.errors import WrongCallError
from segue.matching.action import Action
from segue.matching.framing import Framing
from segue.matching.kind import Kind
from segue.matching.light import Light
from segue.matching.motion import Motion
from segue.matching.shape import Shape
from segue.matching.sound import Sound
from segue.matching.subject import Subject

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (Framing(), Motion(), Action(), Shape(), Light(), Subject(), Sound())
}
AUTO = "auto"
CHOICES = (AUTO, *KINDS)


def kinds_named(name: str) -> tuple[Kind, ...]:
    choice = name.strip().lower() or AUTO
    if choice not in CHOICES:
        raise WrongCallError(f"{name[:40]!r} is not a kind of match. Choose one of {', '.join(CHOICES)}.")
    return tuple(kind for kind in KINDS.values() if kind.name == choice or (choice == AUTO and kind.is_picture))
