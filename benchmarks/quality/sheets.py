"""Contact sheets, drawn from the files. Each shot shows at the cut and half a second away from it."""

from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.quality.cases import CaseSet
from benchmarks.quality.scoring import Rows, names
from segue.arrays import Array

_TILE = (192, 108)
_AWAY_FRAMES = 12
_ROWS_A_SHEET = 10
Entry = tuple[str, int, str]
"""Shot, frame and caption."""


def draw_cases(case_set: CaseSet, folder: Path) -> None:
    rows = [
        [(name, case_set.shots[name].mark, case.about if name == case.query else Path(name).stem) for name in shown]
        for case in case_set.cases
        for shown in [(case.query, case.planted, *case.look_alikes)]
    ]
    _draw(rows, case_set, folder, "cases")


def draw_misses(case_set: CaseSet, found: list[Rows], folder: Path) -> None:
    rows = []
    for case, listed in zip(case_set.cases, found, strict=True):
        rank = names(listed).index(case.planted) + 1 if case.planted in names(listed) else None
        if rank != 1:
            query = (case.query, case_set.shots[case.query].mark, f"{Path(case.query).stem[:3]} {case.about}")
            planted = (case.planted, case_set.shots[case.planted].mark, f"planted: {rank or 'not listed'}")
            rows.append([query, planted, *((name, frame, f"first: {name[:-4]}") for name, frame in listed[:1])])
    _draw(rows, case_set, folder, "misses")


def _draw(rows: list[list[Entry]], case_set: CaseSet, folder: Path, title: str) -> None:
    sheets, stem = folder / "sheets", f"{case_set.kind}-{title}"
    sheets.mkdir(exist_ok=True)
    for old in sheets.glob(f"{stem}-*.png"):
        old.unlink()
    for page, start in enumerate(range(0, len(rows), _ROWS_A_SHEET), 1):
        strips = [
            np.hstack([_tiles(folder, case_set, entry, is_query=entry is row[0]) for entry in row])
            for row in rows[start : start + _ROWS_A_SHEET]
        ]
        width = max(one.shape[1] for one in strips)
        sheet = np.vstack([np.pad(one, ((0, 3), (0, width - one.shape[1]), (0, 0))) for one in strips])
        (sheets / f"{stem}-{page}.png").write_bytes(cv2.imencode(".png", sheet)[1].tobytes())


def _tiles(folder: Path, case_set: CaseSet, entry: Entry, is_query: bool) -> Array:
    name, frame, caption = entry
    shot = case_set.shots[name]
    wanted = np.clip((frame - _AWAY_FRAMES, frame) if is_query else (frame, frame + _AWAY_FRAMES), 0, shot.frames - 1)
    with av.open(str(folder / name)) as container:
        numbered = zip(range(wanted[1] + 1), container.decode(video=0), strict=False)
        pictures = {number: one.to_ndarray(format="bgr24") for number, one in numbered if number in wanted}
    cropped = [pictures[number][shot.bar_rows : -shot.bar_rows or None] for number in wanted]
    tiles = np.hstack([cv2.resize(one, _TILE, interpolation=cv2.INTER_AREA) for one in cropped])
    tiles[:13] = tiles[:13] // 3
    cv2.putText(tiles, caption, (2, 10), cv2.FONT_HERSHEY_SIMPLEX, 0.38, (255, 255, 255))
    return np.pad(tiles, ((0, 0), (0, 6), (0, 0)))
