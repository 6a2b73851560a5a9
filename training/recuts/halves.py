"""Which footage is for training and tuning, which only for reporting, and what of it the library holds."""

from dataclasses import dataclass
from enum import Enum

_ALL = range(10**9)


class Role(Enum):
    COPY = "copy"
    OTHER_TAKE = "other take"
    """Withheld from the library, which has the same set-up."""
    WITHHELD = "withheld"
    TITLE = "title"
    BLANK = "blank"


@dataclass(frozen=True)
class File:
    path: str
    role: Role = Role.COPY
    usable: tuple[range, ...] = (_ALL,)
    """Without titles, credits, and pictures that another file has too."""
    library_frames: int = 0
    """If given, the library has only the head of this locked-off take, and the rest is another take."""


def _clips(role: Role, names: str) -> list[File]:
    return [File(f"clips/{name}.mp4", role) for name in names.split()]


def _signer(held: str, withheld: str) -> list[File]:
    takes = ((Role.COPY, held), (Role.OTHER_TAKE, withheld))
    return [File(f"clips/sign_language_{word}.mkv", role) for role, words in takes for word in words.split()]


# A camera's two multicam files are one take, with a figure added to the second, so only one of each pair is used.
HALVES = {
    "tuning": [
        File("films/big_buck_bunny.mp4", usable=(range(300, 14700),)),
        File("films/sintel_snow_fight_10s.mp4"),
        File("films/sintel_trailer.mp4", usable=(range(60, 215), range(297, 374), range(446, 965))),
        File("clips/bottles_on_table.mp4", library_frames=650),
        File("clips/people_enter_one_by_one.mp4", library_frames=800),
        *_clips(Role.COPY, "chaplin_park cockatoo_handheld cup_shuffle hand_moves_box pouring_coffee"),
        *_clips(Role.COPY, "multicam_one_person_cam1 multicam_two_people_cam2"),
        *_clips(Role.WITHHELD, "hand_moves_cup windowsill_plant_1s"),
        *_signer("again brother no", "help student yes"),
        *_signer("night sister", "eat"),
    ],
    "report": [
        File("films/tears_of_steel_battle_71s.webm"),
        File("films/tears_of_steel_opening_100s.mp4", usable=(range(215, 1540), range(1705, 2400))),
        File("films/tears_of_steel_playback_14s_hevc.mp4", Role.WITHHELD),
        File("films/nasa_webb_mirror_inspection.mp4"),
        File("clips/city_towers_night.mpg"),
        File("clips/cars_overhead.mp4", library_frames=220),
        File("clips/football_juggling.mp4", library_frames=140),
        *_clips(Role.COPY, "flower_opening_timelapse his_girl_friday_switchboard outdoor_acrobatics_wide"),
        *_clips(Role.COPY, "person_with_dog toy_blocks_overhead multicam_one_person_cam3 multicam_two_people_cam4"),
        *_clips(Role.WITHHELD, "man_closeup_webcam"),
        *_signer("bird please sorry", "milk thanks"),
        *_signer("book school", "learn walk"),
        *_signer("hungry", "want"),
    ],
}
