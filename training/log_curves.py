"""Log copies of ordinary pictures, by the curves that Sony, ARRI and Panasonic publish."""

import numpy as np
from numpy.random import Generator

from segue.analysis.grading import LUMA_WEIGHTS
from segue.arrays import Array, Bytes


def s_log3(light: Array) -> Array:
    toe = light * (171.2102946929 - 95) / 0.01125 + 95
    return np.where(light < 0.01125, toe, 420 + 261.5 * np.log10((light + 0.01) / 0.19)) / 1023


def log_c(light: Array) -> Array:
    toe = 5.367655 * light + 0.092809
    return np.where(light < 0.010591, toe, 0.24719 * np.log10(5.555556 * light + 0.052272) + 0.385537)


def v_log(light: Array) -> Array:
    return np.where(light < 0.01, 5.6 * light + 0.125, 0.241514 * np.log10(light + 0.00873) + 0.598206)


CURVES = {"S-Log3": s_log3, "LogC": log_c, "V-Log": v_log}


def log_copy(rgb: Bytes, curve: str, saturation: float = 0.7) -> Bytes:
    return as_bytes(CURVES[curve](saturated((rgb / 255) ** 2.4, saturation)))


def any_log_copy(signal: Array, random: Generator) -> Array:
    """Half are as a camera would record the scene: with more in the highlights, and exposed a little off."""
    toe = random.choice((0, 0, 0, 0.055, 0.099), p=(0.25, 0.25, 0.25, 0.18, 0.07))
    gamma = 2.4 if toe == 0.055 else random.choice((2.2, 2.4))
    light = (((signal + toe) / (1 + toe)) ** gamma - (toe / (1 + toe)) ** gamma * (1 - signal)).clip(0, 1)
    is_from_camera = random.random() < 0.4
    if is_from_camera:
        light = light / (1 - random.uniform(0.2, 0.92) * light) * 2 ** random.normal(0, 0.45)
    desaturations = [(random.uniform(0.55, 0.9), 1), (1, random.uniform(0.5, 0.9)), tuple(random.uniform(0.7, 1, 2))]
    in_light, in_log = desaturations[random.integers(3)]
    log = saturated(CURVES[random.choice(list(CURVES))](saturated(light, in_light)), in_log)
    is_read_as_video_range = random.random() < (0.3 if is_from_camera else 0.08)
    return (log * 1023 - 64) / 876 if is_read_as_video_range else log + random.normal(0, 0.003)


def saturated(colours: Array, gain: float) -> Array:
    return gain * colours + (1 - gain) * (colours @ LUMA_WEIGHTS)[..., None]


def as_bytes(signal: Array) -> Bytes:
    return np.round(255 * signal.clip(0, 1)).astype(np.uint8)
