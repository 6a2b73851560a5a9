"""Parts of a picture and changes to its framing, in shares of its width and height, without its bars."""

from typing import NamedTuple

MOST_ZOOM = 1.15


class Region(NamedTuple):
    """One without area is a point, which stands for whoever or whatever is there."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def is_point(self) -> bool:
        return self.left == self.right and self.top == self.bottom

    def flopped(self) -> "Region":
        return Region(1 - self.right, self.top, 1 - self.left, self.bottom)


class Reframing(NamedTuple):
    """The picture is flopped, then enlarged about its centre, and then moved right and down."""

    zoom: float = 1.0
    across: float = 0.0
    down: float = 0.0
    is_flopped: bool = False

    def __str__(self) -> str:
        """As advice to an editor."""
        steps = ["flop it"] * self.is_flopped + [f"punch in {self.zoom - 1:.0%}"] * (self.zoom > 1)
        moves = [
            f"{ways[shift > 0]} {abs(shift):.1%}"
            for shift, ways in ((self.across, ("left", "right")), (self.down, ("up", "down")))
            if shift
        ]
        return ", ".join(steps + [f"move it {' and '.join(moves)}"] * bool(moves))


WHOLE_PICTURE, AS_SHOT = Region(), Reframing()
