"""Dense optical flow between samples, pooled to a coarse field, and the camera's share of it."""

import cv2
import numpy as np

from segue.analysis.camera import camera_flow, fit_camera
from segue.analysis.frames import Frame, shrink, shrink_to_area
from segue.analysis.record import FLOW_SIZE, Mark, pack_flow, sample_step
from segue.arrays import Array, Bytes, Flags, Floats
from segue.media.timecode import Clock

_WORKING_PIXELS = 320 * 180
_BREAKS_FLOW = Mark.CUT | Mark.BLEND | Mark.BLANK
_CAMERA_NOISE_LEVEL = 1.0
_PLAIN_TEXTURE = 6.0


class FlowMeter:
    """Takes every frame in order, and measures from each sample to the next."""

    def __init__(self, clock: Clock) -> None:
        self._estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._seconds = float(clock.seconds(sample_step(clock)))
        self._previous: Bytes | None = None

    def measure(self, frames: list[Frame], marks: Bytes, hidden: list[Flags | None] | None = None) -> dict[str, Array]:
        """`hidden` is where each frame's burn-ins are."""
        fields, cameras, known = [], [], []
        for frame, mark, burn_ins in zip(frames, marks.tolist(), hidden or [None] * len(frames), strict=True):
            if mark & _BREAKS_FLOW:
                self._previous = None
            if frame.sample is None:
                continue
            is_unusable = mark & (Mark.FLASH | Mark.BLEND | Mark.BLANK)
            luma = None if is_unusable else shrink_to_area(frame.sample.luma, _WORKING_PIXELS)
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
        pixels = shrink(self._estimator.calc(earlier, later, None), FLOW_SIZE)  # type: ignore[call-overload]
        # On a plain wall the estimator follows noise. Flow counts as far as the picture around it has changed.
        change = cv2.blur(_cells(cv2.absdiff(earlier, later)), (3, 3))
        trust = np.clip(change / _CAMERA_NOISE_LEVEL - 0.75, 0, 1)
        field = pixels * trust[..., None] / np.float32(len(later) * self._seconds)
        texture = _cells(cv2.morphologyEx(earlier, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))) / _PLAIN_TEXTURE
        seen = np.ones_like(trust) if hidden is None else np.clip(1 - 4 * _cells(hidden), 0, 1)
        camera = fit_camera(field, np.clip(texture - 0.3, 0, 1) * seen)
        # Where nothing can be followed, or the camera takes it out of frame, the picture goes with the camera.
        carried = camera_flow(camera, *trust.shape)
        ends = np.dstack(np.meshgrid(*map(np.arange, FLOW_SIZE))) + 0.5
        ends += carried * len(later) * self._seconds * np.divide(FLOW_SIZE, later.shape[::-1])
        believed = np.maximum(trust, np.clip(texture - 1, 0, 1)) * seen * ((ends > 0) & (ends < FLOW_SIZE)).all(axis=2)
        return carried + (field - carried) * believed[..., None], camera


def _cells(picture: Array) -> Floats:
    return shrink(picture.astype(np.float32), FLOW_SIZE)
