"""A decoded picture as a viewer sees it: upright, square-pixel, progressive and SDR."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from segue.arrays import Array, Bytes
from segue.media.hdr import HDR_TRANSFERS, from_linear, tone_map

# ITU-T H.273's codes for the matrices that the scaler can undo. Others are taken as untagged.
_SCALABLE_MATRICES = {0, 1, 4, 5, 6, 7, 9}
_SD_HEIGHT = 576
_SD_WIDTH = 1024


@dataclass(frozen=True)
class Geometry:
    width: int
    """As displayed, like `height`."""
    height: int
    transposed: bool
    row_step: int
    column_step: int

    @classmethod
    def of(cls, frame: VideoFrame, pixel_aspect: Fraction | None) -> "Geometry":
        width, height = max(round(frame.width * (pixel_aspect or 1)), 1), frame.height
        # The whole matrix and not just its rotation, because selfies and EXIF can mirror the picture too.
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        if abs(b) > abs(a):
            return cls(height, width, True, -1 if b < 0 else 1, -1 if c < 0 else 1)
        return cls(width, height, False, -1 if d < 0 else 1, -1 if a < 0 else 1)

    def size_of_area(self, pixels: int) -> tuple[int, int]:
        """The (width, height) with the picture's shape and about that many pixels."""
        aspect = min(max(self.width / self.height, 1 / 8), 8)
        return 2 * round(math.sqrt(pixels * aspect) / 2), 2 * round(math.sqrt(pixels / aspect) / 2)

    def upright(self, stored: Array) -> Array:
        turned = stored.swapaxes(0, 1) if self.transposed else stored
        return np.ascontiguousarray(turned[:: self.row_step, :: self.column_step])


class Renderer:
    """Renders to one size. `rough` samples the picture instead of averaging it, at a tenth of the cost."""

    def __init__(self, geometry: Geometry, size: tuple[int, int], rough: bool = False) -> None:
        self._geometry = geometry
        self._width, self._height = size[::-1] if geometry.transposed else size
        self._interpolation = (
            Interpolation.FAST_BILINEAR if rough else Interpolation.AREA | Interpolation.FULL_CHR_H_INT
        )
        self._scaler = VideoReformatter()

    def rgb(self, frame: VideoFrame) -> Bytes:
        is_hdr = frame.color_trc in HDR_TRANSFERS
        # Only floating point, as in EXR, is believed: many a DPX is tagged linear and is not.
        is_linear = frame.color_trc == ColorTrc.LINEAR and any(bits in frame.format.name for bits in ("f16", "f32"))
        # FFmpeg scales the two fields apart, so every other line of a double-height picture is one clean field.
        fields = 2 if frame.interlaced_frame else 1
        scaled = self._scaler.reformat(
            frame,
            self._width,
            self._height * fields,
            "rgb48le" if is_hdr or is_linear else "rgb24",
            src_colorspace=_assumed_matrix(frame, is_hdr),
            interpolation=self._interpolation,
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.JPEG,
            threads=1,
        )
        rgb = self._geometry.upright(scaled.to_ndarray()[::fields])
        return tone_map(rgb, frame.color_trc) if is_hdr else from_linear(rgb) if is_linear else rgb


def _assumed_matrix(frame: VideoFrame, is_hdr: bool) -> Colorspace | None:
    """Players take untagged HD for BT.709, where FFmpeg would use BT.601."""
    if frame.colorspace in _SCALABLE_MATRICES:
        return None
    if is_hdr:
        return Colorspace.BT2020
    return Colorspace.ITU709 if frame.height > _SD_HEIGHT or frame.width > _SD_WIDTH else Colorspace.ITU601
