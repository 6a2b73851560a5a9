"""Every kind of match, by name."""

from segue.errors import WrongCallError
from segue.matching.framing import Framing
from segue.matching.kind import Kind
from segue.matching.motion import Motion

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Framing(), Motion())}
DEFAULT_KIND = Framing.name


def kind_named(name: str) -> Kind:
    try:
        return KINDS[name.strip().lower() or DEFAULT_KIND]
    except KeyError:
        raise WrongCallError(f"{name[:40]!r} is not a kind of match. Choose {' or '.join(KINDS)}.") from None
