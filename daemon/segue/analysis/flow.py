"""Dense optical flow between samples, pooled to a coarse field, split into the camera's and what is left."""

import functools

import cv2
import numpy as np

from segue.analysis.camera import camera_flow, fit_camera, refine_camera
from segue.analysis.frames import Frame, shrink, shrink_to_area
from segue.analysis.painting import painted_out
from segue.analysis.record import FLOW_SIZE, Mark, pack_flow, sample_step
from segue.arrays import Array, Bytes, Flags, Floats
from segue.media.timecode import Clock

_WORKING_PIXELS = 320 * 180
_BREAKS_FLOW = Mark.CUT | Mark.BLEND | Mark.BLANK
_CAMERA_NOISE_LEVEL = 1.0
_PLAIN_TEXTURE = 6.0
_MOST_TRACKED, _TRACKED_WINDOW, _LOST_LEVEL = 200, (15, 15), 20
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class FlowMeter:
    """Takes every frame in order, and measures from each sample to the next."""

    def __init__(self, clock: Clock) -> None:
        self._estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._rough_estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._seconds = float(clock.seconds(sample_step(clock)))
        self._previous: Bytes | None = None

    def measure(self, frames: list[Frame], marks: Bytes, hidden: list[Flags | None]) -> dict[str, Array]:
        """`hidden` is where each frame's burn-ins are."""
        fields, cameras, known = [], [], []
        for frame, mark, burn_ins in zip(frames, marks.tolist(), hidden, strict=True):
            if mark & _BREAKS_FLOW:
                self._previous = None
            if frame.sample is None:
                continue
            is_unusable = mark & (Mark.FLASH | Mark.BLEND | Mark.BLANK)
            luma = None if is_unusable else _working_picture(frame.sample.luma, burn_ins)
            if frame.number > 0:
                measured = self._between(self._previous, luma, burn_ins)
                field, camera = measured or (np.zeros((*FLOW_SIZE[::-1], 2)), np.zeros((3, 2)))
                fields.append(pack_flow(field))
                cameras.append(camera)
                known.append(measured is not None)
            self._previous = luma
        return {
            "flow": np.array(fields, np.int8),
            "cameras": np.array(cameras, np.float16),
            "flow_known": np.array(known, bool),
        }

    def _between(
        self, earlier: Bytes | None, later: Bytes | None, hidden: Flags | None
    ) -> tuple[Floats, Floats] | None:
        """In picture heights a second, so that neither resolution nor frame rate shows."""
        if earlier is None or later is None or earlier.shape != later.shape:
            return None
        per_second = np.float32(1 / (len(later) * self._seconds))
        seen = np.ones(FLOW_SIZE[::-1], np.float32) if hidden is None else np.clip(1 - 4 * _cells(hidden), 0, 1)
        texture = _cells(cv2.morphologyEx(earlier, cv2.MORPH_GRADIENT, _NEIGHBOURS))
        evidence = np.clip(texture / _PLAIN_TEXTURE - 0.3, 0, 1) * seen
        # On a plain wall the estimator follows noise. Flow counts as far as the picture around it has changed.
        trust = np.clip(cv2.blur(_cells(cv2.absdiff(earlier, later)), (3, 3)) / _CAMERA_NOISE_LEVEL - 0.75, 0, 1)
        if not (trust * seen).any():
            return np.zeros((*trust.shape, 2), np.float32), np.zeros((3, 2), np.float32)
        rough = _cells(self._rough_estimator.calc(earlier, later, None)) * trust[..., None]  # type: ignore[call-overload]
        camera = fit_camera(rough * per_second, evidence)
        # With the background held still, the estimator has only the subject to follow.
        steadied, in_frame = _steadied(later, earlier, camera / per_second)
        flow = self._estimator.calc(earlier, steadied, None)  # type: ignore[call-overload]
        leftover = refine_camera(_cells(flow) * per_second * trust[..., None], evidence * in_frame)
        gains = _gains(earlier, steadied, flow)
        explained = _cells(gains)
        believed = np.clip(explained / (_CAMERA_NOISE_LEVEL + 0.04 * texture) - 0.5, 0, 1) * in_frame
        own = _sharpened(
            earlier, steadied, _cells(flow * gains[..., None]) / (explained[..., None] + 1e-3), believed > 0
        )
        return (own * per_second - camera_flow(leftover, *trust.shape)) * believed[..., None], camera + leftover


def _working_picture(luma: Bytes, hidden: Flags | None) -> Bytes:
    """Lettering stands still, and would hold back whatever moves behind it."""
    if hidden is not None and hidden.shape == luma.shape:
        luma = painted_out(np.asarray(cv2.cvtColor(luma, cv2.COLOR_GRAY2RGB)), hidden)[..., 0]
    return shrink_to_area(luma, _WORKING_PIXELS)


def _gains(earlier: Bytes, later: Bytes, flow: Floats) -> Array:
    """How much better the flow explains each pixel than stillness does. Where it does not, it has spread or is lost."""
    ends = flow + _pixel_places(*earlier.shape)
    followed = cv2.remap(later, ends, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    before, after = (cv2.absdiff(earlier, one).astype(np.float32) for one in (later, followed))
    return cv2.blur(before - 1.5 * after, (5, 5)).clip(0, _LOST_LEVEL)


def _steadied(later: Bytes, earlier: Bytes, camera: Floats) -> tuple[Bytes, Flags]:
    """With a camera move, in pixels, undone; and the cells that stay in frame. The others are the earlier picture's."""
    size = np.array(later.shape[::-1])
    slopes = camera[1:].T / size
    matrix = np.column_stack([np.eye(2) + slopes, camera[0] - slopes @ (size - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    steadied = cv2.warpAffine(later, matrix, size.tolist(), earlier.copy(), flags, cv2.BORDER_TRANSPARENT)
    ends = (_pixel_places(*FLOW_SIZE[::-1]) + 0.5) * size / FLOW_SIZE + camera_flow(camera, *FLOW_SIZE[::-1])
    return np.asarray(steadied), ((ends > 0) & (ends < size)).all(axis=2)


def _sharpened(earlier: Bytes, later: Bytes, field: Floats, wanted: Flags) -> Floats:
    """Dense flow is measured at a quarter of the size, and is smoothed towards the background's. Tracking is not."""
    starts = ((_pixel_places(*wanted.shape) + 0.5) * np.divide(earlier.shape[::-1], FLOW_SIZE))[wanted].astype(
        np.float32
    )
    if 0 < len(starts) <= _MOST_TRACKED:
        ends, found, errors = cv2.calcOpticalFlowPyrLK(
            earlier,
            later,
            starts,
            starts + field[wanted],
            winSize=_TRACKED_WINDOW,
            maxLevel=0,
            criteria=(3, 12, 0.03),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        field[wanted] = np.where((found > 0) & (errors < _LOST_LEVEL), ends - starts, field[wanted])
    return field


@functools.cache
def _pixel_places(rows: int, columns: int) -> Floats:
    return np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).astype(np.float32)


def _cells(picture: Array) -> Floats:
    return shrink(picture.astype(np.float32), FLOW_SIZE)
