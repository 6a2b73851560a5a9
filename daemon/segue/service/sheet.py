"""Contact sheets: each cut's two frames side by side, and a third picture that lays one over the other."""

import contextlib

import cv2
import numpy as np

from segue.analysis.letterbox import Crop
from segue.arrays import Array, Bytes
from segue.errors import MediaError
from segue.media.render import Renderer
from segue.media.video import Video
from segue.seal import BLANK_SEAL, sealed
from segue.service.jobs import Panel, Report, SheetRow

_HEIGHT, _WIDTH = 216, 516
_GAP, _LINE = 8, 24
_BACKGROUND = (24, 24, 24)
_OUTGOING_COLOUR, _INCOMING_COLOUR = (255, 176, 46), (64, 214, 255)
_LONGEST_ARROW = 26


def draw_sheet(rows: list[SheetRow], suffix: str, on_progress: Report) -> bytes:
    pictures: dict[tuple[object, int, bytes], Bytes] = {}

    def picture_of(panel: Panel) -> Bytes:
        key = panel.path, panel.frame, panel.thumbnail
        if key not in pictures:
            pictures[key] = _picture(panel)
        return pictures[key]

    bands = []
    for done, row in enumerate(rows):
        on_progress(done / len(rows))
        bands.append(_band(row, picture_of(row.outgoing), picture_of(row.incoming)))
    options = (cv2.IMWRITE_JPEG_QUALITY, 88) if suffix == ".jpg" else ()
    # Both formats ignore what follows their last block.
    return sealed(cv2.imencode(suffix, np.vstack(bands)[..., ::-1], options)[1].tobytes() + BLANK_SEAL.encode())


def _picture(panel: Panel) -> Bytes:
    rgb: Array = np.asarray(cv2.imdecode(np.frombuffer(panel.thumbnail, np.uint8), cv2.IMREAD_COLOR_RGB))
    if panel.path:
        with contextlib.suppress(MediaError), Video(panel.path) as video:
            renderer = Renderer(video.geometry, video.geometry.size_of_area(4 * _HEIGHT * _WIDTH))
            rgb = Crop(*panel.crop).apply(renderer.rgb(video.frame(panel.frame, panel.seekable)))
    width = max(round(_HEIGHT * rgb.shape[1] / rgb.shape[0]), 1)
    return np.asarray(cv2.resize(rgb, (width, _HEIGHT), interpolation=cv2.INTER_AREA))


def _band(row: SheetRow, outgoing: Bytes, incoming: Bytes) -> Bytes:
    first, second = _centred(outgoing), _centred(incoming)
    overlay = first // 3 + second // 3
    if row.outgoing.sketch.ndim == 2:
        _outline(overlay, row.outgoing.sketch, _OUTGOING_COLOUR)
        _outline(overlay, row.incoming.sketch, _INCOMING_COLOUR)
    else:
        lengths = np.linalg.norm([row.outgoing.sketch, row.incoming.sketch], axis=-1)
        scale = _LONGEST_ARROW / max(float(np.quantile(lengths, 0.98)), lengths.max() / 2)
        _arrows(overlay, row.outgoing.sketch * scale, outgoing.shape[1], _OUTGOING_COLOUR)
        _arrows(overlay, row.incoming.sketch * scale, incoming.shape[1], _INCOMING_COLOUR)
    band = np.full((_HEIGHT + 2 * _LINE + _GAP, 3 * _WIDTH + 4 * _GAP, 3), _BACKGROUND, np.uint8)
    _write(band[:_LINE, _GAP:], row.caption, (235, 235, 235))
    labels = ((row.outgoing.label, _OUTGOING_COLOUR), (row.incoming.label, _INCOMING_COLOUR), ("", _BACKGROUND))
    for column, (picture, label) in enumerate(zip((first, second, overlay), labels, strict=True)):
        left = _GAP + column * (_WIDTH + _GAP)
        band[_LINE : _LINE + _HEIGHT, left : left + _WIDTH] = picture
        _write(band[_LINE + _HEIGHT : -_GAP, left : left + _WIDTH], *label)
    return band


def _centred(picture: Array) -> Array:
    spare = _WIDTH - picture.shape[1]
    if spare < 0:
        return picture[:, -spare // 2 :][:, :_WIDTH]
    return np.pad(picture, [(0, 0), (spare // 2, spare - spare // 2), *[(0, 0)] * (picture.ndim - 2)])


def _outline(canvas: Bytes, labels: Array, colour: tuple[int, int, int]) -> None:
    size = round(_HEIGHT * labels.shape[1] / labels.shape[0]), _HEIGHT
    for label in range(1, labels.max() + 1):
        soft = cv2.GaussianBlur(cv2.resize((labels == label).astype(np.float32), size), (0, 0), 2)
        contours, _ = cv2.findContours(_centred(soft > 0.5).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(canvas, contours, -1, colour, 2, cv2.LINE_AA)


def _arrows(canvas: Bytes, field: Array, picture_width: int, colour: tuple[int, int, int]) -> None:
    rows, columns, _ = field.shape
    for row, column in zip(*np.nonzero(np.linalg.norm(field, axis=2) > 3), strict=True):
        tail = np.array([_WIDTH / 2 + ((column + 0.5) / columns - 0.5) * picture_width, (row + 0.5) / rows * _HEIGHT])
        ends = (tail - field[row, column] / 2, tail + field[row, column] / 2)
        start, end = (point.round().astype(int).tolist() for point in ends)
        cv2.arrowedLine(canvas, start, end, colour, 1, cv2.LINE_AA, tipLength=0.3)


def _write(area: Bytes, text: str, colour: tuple[int, int, int]) -> None:
    line = area.copy()
    cv2.putText(line, text, (0, _LINE - 7), colour, cv2.FontFace("sans"), 15)
    area[:] = line
