"""Dense optical flow between samples, pooled to a coarse field."""

import cv2
import numpy as np

from segue.analysis.frames import Frame, shrink, shrink_to_area
from segue.analysis.record import FLOW_SIZE, Mark, pack_flow, sample_step
from segue.arrays import Array, Bytes, Flags
from segue.media.timecode import Clock

_WORKING_PIXELS = 320 * 180
_BREAKS_FLOW = Mark.CUT | Mark.BLEND | Mark.BLANK
_CAMERA_NOISE_LEVEL = 1.0


class FlowMeter:
    """Takes every frame in order, and measures from each sample to the next."""

    def __init__(self, clock: Clock) -> None:
        self._estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._seconds = float(clock.seconds(sample_step(clock)))
        self._previous: Bytes | None = None

    def measure(self, frames: list[Frame], marks: Bytes, hidden: list[Flags | None]) -> dict[str, Array]:
        fields, known = [], []
        for frame, mark in zip(frames, marks.tolist(), strict=True):
            if mark & _BREAKS_FLOW:
                self._previous = None
            if frame.sample is None:
                continue
            is_unusable = mark & (Mark.FLASH | Mark.BLEND | Mark.BLANK)
            luma = None if is_unusable else shrink_to_area(frame.sample.luma, _WORKING_PIXELS)
            if frame.number > 0:
                field = self._between(self._previous, luma)
                fields.append(np.zeros((*FLOW_SIZE[::-1], 2), np.int8) if field is None else pack_flow(field))
                known.append(field is not None)
            self._previous = luma
        return {"flow": np.array(fields, np.int8), "flow_known": np.array(known, bool)}

    def _between(self, earlier: Bytes | None, later: Bytes | None) -> Array | None:
        """In picture heights a second, so that neither resolution nor frame rate shows."""
        if earlier is None or later is None or earlier.shape != later.shape:
            return None
        field = shrink(self._estimator.calc(earlier, later, None), FLOW_SIZE)  # type: ignore[call-overload]
        # On a plain wall the estimator follows noise. Flow counts as far as the picture around it has changed.
        change = cv2.blur(shrink(cv2.absdiff(earlier, later).astype(np.float32), FLOW_SIZE), (5, 5))
        trust = np.clip(change / _CAMERA_NOISE_LEVEL - 0.75, 0, 1)
        return field * trust[..., None] / (len(later) * self._seconds)
