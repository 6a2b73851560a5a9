"""Contact sheets: each cut's two frames side by side, and a third picture that lays one over the other."""

import cv2
import numpy as np

from segue.arrays import Array, Bytes
from segue.seal import sealed
from segue.service.jobs import Panel, Report, SheetRow
from segue.service.previews import at_height, centred, pictures_of

_HEIGHT, _WIDTH = 216, 516
_GAP, _LINE = 8, 24
_BACKGROUND = (24, 24, 24)
_OUTGOING_COLOUR, _INCOMING_COLOUR = (255, 176, 46), (64, 214, 255)
_LONGEST_ARROW = 26


def draw_sheet(rows: list[SheetRow], suffix: str, on_progress: Report) -> bytes:
    bands = []
    for done, row in enumerate(rows):
        on_progress(done / len(rows))
        bands.append(_band(row, _picture(row.outgoing), _picture(row.incoming)))
    options = (cv2.IMWRITE_JPEG_QUALITY, 88) if suffix == ".jpg" else ()
    # Both formats ignore what follows their last block.
    return sealed(cv2.imencode(suffix, np.vstack(bands)[..., ::-1], options)[1].tobytes())


def _picture(panel: Panel) -> Bytes:
    return at_height(pictures_of(panel.run)[0], _HEIGHT)


def _band(row: SheetRow, outgoing: Bytes, incoming: Bytes) -> Bytes:
    first, second = centred(outgoing, _WIDTH), centred(incoming, _WIDTH)
    overlay = first // 3 + second // 3
    if row.outgoing.sketch is None or row.incoming.sketch is None:
        overlay = first // 2 + second // 2
    elif row.outgoing.sketch.ndim == 2:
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


def _outline(canvas: Bytes, labels: Array, colour: tuple[int, int, int]) -> None:
    size = round(_HEIGHT * labels.shape[1] / labels.shape[0]), _HEIGHT
    for label in range(1, labels.max() + 1):
        soft = cv2.GaussianBlur(cv2.resize((labels == label).astype(np.float32), size), (0, 0), 2)
        contours, _ = cv2.findContours(
            centred(soft > 0.5, _WIDTH).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
        )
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
