"""Sound: the last thing heard before the cut against the first thing heard after it."""

import zlib

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.analysis.sound import BAND_HERTZ, BANDS, DECIBELS_PER_STEP, LOWEST_DECIBELS, ROWS_PER_SECOND
from segue.arrays import Array, Bytes, Flags, Floats, Integers, unit_rows
from segue.matching.chart import Chart, cost_of
from segue.matching.clip import Side
from segue.matching.kind import Cues, Kind, Parts, at_least, nearness
from segue.matching.reel import Reel

# Lengths of time are in rows.
_HEARD, _NEAR, _ATTACK, _RUN_UP, _SURROUNDINGS = 48, 30, 3, 8, 150
_STAGES = np.array([0, 2, 4, 7, 11, 16, 24])
_LAGS = np.arange(3, 19)
_ONSETS_APART, _STEADY_CUES_APART, _AFTER_AN_ONSET = 22, 75, 15
_ROWS_AT_ONCE = 8192

_LEAST_ONSET = 0.2
_SILENT_DECIBELS = -76
_SPEED_TOLERANCE = 0.05
_SAME_PASSAGE_SECONDS = 90
_COSINES, _ZONES = 20, 6
# Each trait's part, its size, and the difference that halves the part, as fitted on the quality suite's tuning half.
# Grain is how peaky a zone of the spectrum is; tone and hold, how much of that lasts for 40 and 100 ms. Flutter is
# how fast a zone's level wavers, and shimmer how much its share of the whole does.
_TRAITS = {
    "colour": ("timbre", _COSINES, 0.5),
    "grain": ("pitch", _ZONES, 0.24),
    "tone": ("pitch", _ZONES, 0.35),
    "hold": ("pitch", _ZONES, 0.38),
    "flutter": ("texture", _ZONES, 1.9),
    "shimmer": ("texture", _ZONES, 5.8),
    "stages": ("rhythm", len(_STAGES) - 1, 1.6),
    "length": ("rhythm", 2, 1.5),
    "pulse": ("rhythm", len(_LAGS), 1.2),
}
_FORGIVEN_IF_RARE = ("timbre", "pitch")

# The ear makes little of rumble.
_HEARING = (BAND_HERTZ**2 / (BAND_HERTZ**2 + 150**2)).astype(np.float32)
_POWERS = (10 ** ((LOWEST_DECIBELS + DECIBELS_PER_STEP * np.arange(256).clip(max=100)) / 10)).astype(np.float32)


def _blur(count: int, width: float) -> Floats:
    """What takes the bands to that many means of them."""
    centres = (np.arange(count) + 0.5) * BANDS / count - 0.5
    weights = np.exp(-0.5 * np.square((np.arange(BANDS)[:, None] - centres) / width))
    return (weights / weights.sum(axis=0)).astype(np.float32)


_TO_OUTLINE, _TO_ZONES = _blur(BANDS, 2.5), _blur(_ZONES, 5)
_ORDERS = np.arange(1, _COSINES + 1)
# A cepstrum. Its first terms vary most with the microphone and the room, and so are scaled down.
_TO_COLOUR = (
    np.cos(np.pi * np.outer(np.arange(BANDS) + 0.5, _ORDERS) / BANDS) * _ORDERS.clip(max=8) ** 0.5 / BANDS
).astype(np.float32)


class Sound(Kind):
    name = "sound"
    detail = np.dtype(
        [
            *((name, np.float16, size) for name, (_, size, _) in _TRAITS.items()),
            ("partials", np.int8, BANDS),
            *((name, np.float16) for name in ("tonality", "hertz", "character", "loudness", "timing", "runs_on")),
            ("media", np.uint32),
            ("second", np.float32),
        ]
    )
    strictness = 0.4
    is_picture = False
    nothing_here = (
        "There is no sound to match at this frame: the clip is silent here, has no sound track, or is retimed. "
        "Try a frame during a sound or just after it, or another kind."
    )

    def cue_frames(self, reel: Reel) -> dict[Side, Integers]:
        """Where a sound starts or changes, or just after that to cut away, and now and then while it holds."""
        clip, info = reel.clip, reel.clip.media.info
        per_frame = ROWS_PER_SECOND / float(info.clock.rate)
        count = round(info.frames * per_frame)
        found: list[Integers] = [np.empty(0, np.intp)]
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = _rows(reel, start - _HEARD, min(start + _ROWS_AT_ONCE, count) + _HEARD)
            places = _cue_rows(rows) - _HEARD
            found.append(start + places[(places >= 0) & (places < len(rows) - 2 * _HEARD)])
        frames = np.round((np.concatenate(found) + 0.3) / per_frame).astype(np.intp).clip(max=info.frames - 1)
        last_frames = clip.shot_edges[clip.shots_of(frames) + 1] - 1
        later = np.minimum(frames + round(_AFTER_AN_ONSET / per_frame), last_frames)
        return {Side.OUTGOING: np.unique(later), Side.INCOMING: np.unique(frames)}

    def cues(self, reel: Reel, frames: Integers, side: Side) -> Cues:
        clip, is_incoming = reel.clip, side is Side.INCOMING
        if abs(reel.speed - 1) > _SPEED_TOLERANCE or clip.media.info.is_still:
            return self.no_cues()
        per_frame = ROWS_PER_SECOND / float(clip.media.info.clock.rate)
        cuts = np.round((frames + (not is_incoming)) * per_frame).astype(np.intp)
        first = int(cuts[0]) - _SURROUNDINGS
        rows = _rows(reel, first, int(cuts[-1]) + _SURROUNDINGS)
        # Time runs away from the cut, into the shot, on either side.
        places = np.arange(-_RUN_UP, _HEARD)
        near = rows[cuts[:, None] - first + (places if is_incoming else -1 - places)]
        shot_ends = clip.shot_edges[clip.shots_of(frames) + is_incoming] * per_frame
        known = np.arange(_HEARD) < np.abs(shot_ends - cuts).round().clip(1)[:, None]
        tops = near[:, _RUN_UP:].max(axis=2) * known
        if not (is_heard := _is_audible(tops[:, :_NEAR].max(axis=1))).any():
            return self.no_cues()

        powers = _POWERS[near] * _HEARING
        totals = powers.sum(axis=2)
        beyond, levels = np.sqrt(totals[:, :_RUN_UP]), np.sqrt(totals[:, _RUN_UP:]) * known
        peaks = levels.max(axis=1, keepdims=True)
        beyond, levels = beyond / peaks, levels / peaks
        background = (1.5 * np.quantile(levels, 0.2, axis=1, keepdims=True)).clip(0.03, 0.2)
        weights = (levels - background).clip(1e-6) * known * np.exp(-np.arange(_HEARD, dtype=np.float32) / _HEARD)
        traits = _spectral_traits((powers / totals[..., None])[:, _RUN_UP:], levels, weights)
        traits |= _temporal_traits(levels, known, side)

        last = max(int(clip.media.info.frames * per_frame) - 1, 0)
        mirrored = last - np.abs(last - np.abs(cuts[:, None] + np.arange(-_SURROUNDINGS, _SURROUNDINGS)))
        around = rows.max(axis=1)[(mirrored.clip(0) - first).clip(0, len(rows) - 1)]
        over_usual, over_most = DECIBELS_PER_STEP * (tops.max(axis=1) - np.quantile(around, (0.3, 0.98), axis=1))
        swing = np.sqrt(_mean(np.square(levels - _mean(levels, weights)[:, None]), weights))
        return self.cues_where(
            is_heard,
            **traits,
            character=np.max([traits["tonality"], _share(swing, 0.15, 0.25), _share(over_usual, 8, 16)], axis=0),
            loudness=_share(over_most, -30, -8),
            timing=_entrance(levels, beyond) if is_incoming else _exit(levels),
            runs_on=_share(over_usual, 24, 12),
            media=np.full(len(frames), zlib.crc32(clip.media.id.encode())),
            second=cuts / ROWS_PER_SECOND,
        )

    def parts(self, query: Array, others: Array) -> Parts:
        def both(name: str) -> Floats:
            return np.array(np.broadcast_arrays(query[name], others[name]), np.float32)

        squares: Parts = {}
        for name, (part, _, tolerance) in _TRAITS.items():
            squares[part] = squares.get(part, 0) + np.nansum(np.square(np.subtract(*both(name)) / tolerance), axis=1)
        rarity = _rarity(both("colour"), both("tone"))
        for part in _FORGIVEN_IF_RARE:
            squares[part] /= np.sqrt(rarity.prod(axis=0))
        # A hit of a few rows has hardly any texture to go by.
        squares["texture"] /= 1 + np.square(5 / np.exp(both("length")[..., 1].min(axis=0)))
        parts = {part: 1 / (1 + square) for part, square in squares.items()}
        parts["pitch"] *= at_least(1 - 0.15 * both("tonality").min(axis=0), _in_tune(query, others))
        same_passage = (query["media"] == others["media"]) * nearness(
            np.subtract(*both("second")), _SAME_PASSAGE_SECONDS
        )
        return parts | {
            # One hiss is just like another, and nobody would notice.
            "presence": at_least(0.05, both("character").min(axis=0)) * at_least(0.2, both("loudness").min(axis=0)),
            "timing": both("timing").prod(axis=0),
            "change": 1 - 0.95 * same_passage * both("runs_on").min(axis=0),
        }

    def chart(self, details: Array) -> Chart:
        chart, traits = Chart(len(details)), {name: details[name].astype(np.float32) for name in _TRAITS}
        scale = _rarity(traits["colour"], traits["tone"])[:, None] ** -0.5
        chart.squared(scale, 2)
        for name, (part, _, tolerance) in _TRAITS.items():
            axes = np.nan_to_num(traits[name], nan=0.7) / tolerance
            chart.squared(axes * scale if part in _FORGIVEN_IF_RARE else axes, 0.6)
        chart.own(cost_of(details["timing"]))
        chart.greater(cost_of(at_least(0.05, details["character"])), 2)
        chart.greater(cost_of(at_least(0.2, details["loudness"])), 1.6)
        return chart

    def why(self, outgoing: Array, incoming: Array, parts: dict[str, float]) -> str:
        first, second = _in_words(outgoing[0]), _in_words(incoming[0])
        remarks = [f"{first} into {'another' if first == second else second}"]
        if min(outgoing["tonality"][0], incoming["tonality"][0]) > 0.5 and _in_tune(outgoing, incoming)[0] > 0.6:
            remarks.append("at the same pitch")
        if (beat := _beat(outgoing[0])) and abs(beat - _beat(incoming[0])) <= 1:
            remarks.append("at the same rate")
        change, timbre = (parts[name] ** self.strictness for name in ("change", "timbre"))
        runs_on = "; it may only be running on under both shots" * (change < 0.8)
        return f"{', '.join(remarks)}; timbres agree {timbre:.0%}{runs_on}"


def _rows(reel: Reel, start: int, stop: int) -> Bytes:
    """The first row stands for those before it, so that the head of a file is no onset. Silence follows the last."""
    stored = reel.record.rows("sound", max(start, 0), stop).reshape(-1, BANDS).astype(np.uint8)
    rows = np.concatenate([stored[:1].repeat(max(-start, 0), axis=0), stored])
    return np.pad(rows, ((0, stop - start - len(rows)), (0, 0)))


def _cue_rows(rows: Bytes) -> Integers:
    zones = ((_POWERS[rows] * _HEARING) @ _TO_OUTLINE[:, ::4]) ** np.float32(0.25)
    means = sliding_window_view(np.pad(zones, ((_ATTACK, _ATTACK - 1), (0, 0)), "edge"), _ATTACK, axis=0).mean(axis=2)
    before, after = means[:-_ATTACK], means[_ATTACK:]
    # Looking further back too, the first of a run of beats stands out from the rest.
    before = (2 * before + np.pad(before, ((_ATTACK, 0), (0, 0)), "edge")[:-_ATTACK]) / 3
    onsets = (after - before).clip(0).sum(axis=1) / np.sqrt(
        after.sum(axis=1) * _most_within(after.sum(axis=1), _ONSETS_APART)
    )
    is_onset = (onsets >= _LEAST_ONSET) & (onsets == _most_within(onsets, _ONSETS_APART))
    # Beats can come faster than they are worth indexing, so only the two strongest of any two seconds are kept.
    peaks = np.pad(onsets * is_onset, ROWS_PER_SECOND)
    is_onset &= (sliding_window_view(peaks, 2 * ROWS_PER_SECOND + 1) > onsets[:, None]).sum(axis=1) < 2
    is_due = (np.arange(len(rows)) - _HEARD) % _STEADY_CUES_APART == 0
    is_steady = is_due & ~_most_within(is_onset, _NEAR)
    return np.flatnonzero((is_onset | is_steady) & _is_audible(_most_within(rows.max(axis=1), _ATTACK)))


def _spectral_traits(shares: Floats, levels: Floats, weights: Floats) -> dict[str, Array]:
    """From each band's share of each row's power."""
    floored = shares + np.float32(1e-5)
    spectra = np.sqrt(np.sqrt(floored))
    outlines = spectra @ _TO_OUTLINE
    ripples = spectra / outlines - 1
    emphasis = np.square(unit_rows(outlines * _HEARING))

    def lasting(lag: int, pooled: Floats | float = 1) -> Floats:
        """The peaks of a tone are still there a few rows on. Those of noise are not."""
        return _mean((ripples * pooled)[:, lag:] * ripples[:, :-lag], np.sqrt(weights[:, lag:] * weights[:, :-lag]))

    zones = np.log(shares @ _TO_ZONES + np.float32(1e-4))  # under which a codec's noise would show
    bends = np.diff(zones + 2 * np.log(levels + 1e-3)[..., None], 2, axis=1)
    balance = zones - zones.mean(axis=2, keepdims=True)
    return {
        "colour": _mean(np.log(floored), weights) @ _TO_COLOUR,
        "grain": np.sqrt(_mean(np.square(ripples), weights) @ _TO_ZONES),
        "tone": np.sqrt((lasting(2) @ _TO_ZONES).clip(0)),
        "hold": np.sqrt((lasting(5) @ _TO_ZONES).clip(0)),
        "flutter": np.log(_mean(np.abs(bends).clip(max=3), np.minimum(weights[:, 2:], weights[:, :-2])) + 0.2),
        "shimmer": np.log(_mean(np.square(balance - _mean(balance, weights)[:, None]), weights) + 0.08),
        "partials": np.round(127 * unit_rows(_mean(ripples * emphasis, weights))),
        "tonality": _share(np.sqrt(lasting(2, emphasis).sum(axis=1).clip(0)), 0.12, 0.35),
        "hertz": np.exp(_mean(shares, weights) @ np.log(BAND_HERTZ)),
    }


def _temporal_traits(levels: Floats, known: Flags, side: Side) -> dict[str, Array]:
    trend = sliding_window_view(np.pad(levels, ((0, 0), (4, 4)), "reflect"), 9, axis=1).mean(axis=2)
    waver = (levels - trend) * known
    repeats = np.stack([(waver[:, lag:] * waver[:, :-lag]).sum(axis=1) for lag in _LAGS], axis=1)
    first, second, fourth = ((levels**power).sum(axis=1) for power in (1, 2, 4))
    return {
        "stages": _stages(levels, known) if side is Side.INCOMING else _stages(*_from_last_attack(levels, known)),
        "length": np.log(np.stack([first**2 / second, second**2 / fourth], axis=1)),
        "pulse": (repeats / (np.square(waver).sum(axis=1) + 0.01 * second)[:, None]).clip(0),
    }


def _from_last_attack(levels: Floats, known: Flags) -> tuple[Floats, Flags]:
    """An outgoing sound forwards in time, from where it started or else from as far back as the stages run."""
    places = np.arange(_HEARD)
    means = sliding_window_view(np.pad(levels, ((0, 0), (_ATTACK - 1, _ATTACK)), "edge"), _ATTACK, axis=1).mean(axis=2)
    is_in_shot = places + _ATTACK < known.sum(axis=1, keepdims=True)
    rises = (means[:, :_HEARD] - 2 * means[:, _ATTACK:]) * is_in_shot * np.exp(-places / _HEARD)
    starts = np.where(rises.max(axis=1) > 0.15, rises.argmax(axis=1), known.sum(axis=1).clip(max=_STAGES[-1]) - 1)
    forwards = starts[:, None] - places
    return np.take_along_axis(levels, forwards.clip(0), axis=1), forwards >= 0


def _stages(levels: Floats, known: Flags) -> Floats:
    """The level in each against the loudest, or NaN for one that lies outside the shot."""
    totals, counts = (np.add.reduceat(one, _STAGES, 1, np.float32)[:, :-1] for one in (levels * known, known))
    means = totals / np.maximum(counts, 1)
    return np.where(counts > 0, np.sqrt(means / means.max(axis=1, keepdims=True)), np.nan)


def _entrance(levels: Floats, beyond: Floats) -> Floats:
    """A sound should be there from the first frame, and is best if the cut takes nothing off its head."""
    first = levels[:, :2].mean(axis=1)
    before = beyond[:, :-1].max(axis=1)  # the last row's window reaches across the cut
    return at_least(0.3, _share(first, 0, 0.15)) * at_least(0.6, _share(before / first, 1, 0.2))


def _exit(levels: Floats) -> Floats:
    """A sound should not have died long before the cut."""
    return _share((levels * np.exp(-np.arange(_HEARD) / _AFTER_AN_ONSET)).max(axis=1), 0, 0.3)


def _rarity(colour: Floats, tone: Floats) -> Floats:
    """Two takes of a scream differ by more than any two rumbles do, and are still the better match."""
    return 1 + np.square(colour[..., 6:] / 0.6).sum(axis=-1) + np.square(tone / 0.35).sum(axis=-1)


def _in_tune(query: Array, others: Array) -> Floats:
    return (unit_rows(query["partials"]) * unit_rows(others["partials"])).sum(axis=1).clip(0, 1)


def _beat(detail: Array) -> int:
    """The lag at which the level repeats, or 0."""
    return int(_LAGS[np.argmax(detail["pulse"] > 0.45)]) if detail["pulse"].max() > 0.45 else 0


def _in_words(detail: Array) -> str:
    height = "low " if detail["hertz"] < 400 else "high " if detail["hertz"] > 2000 else ""
    is_tonal = detail["tonality"] > 0.25
    if _beat(detail):
        return f"a {height}pulsing sound"
    if detail["length"][1] < np.log(7):
        return f"a {height}{'ringing ' if is_tonal else ''}hit"
    if is_tonal:
        return f"a {height}tone or voice"
    return "a rumble" if detail["hertz"] < 220 else "a hiss or rustle" if height == "high " else "a rush of sound"


def _is_audible(steps: Array) -> Flags:
    return steps > (_SILENT_DECIBELS - LOWEST_DECIBELS) / DECIBELS_PER_STEP


def _mean(values: Floats, weights: Floats) -> Floats:
    """Over time."""
    return np.einsum("nt,nt...->n...", weights / (weights.sum(axis=1, keepdims=True) + np.float32(1e-20)), values)


def _share(values: Array, none: float, whole: float) -> Floats:
    return ((values - none) / (whole - none)).clip(0, 1)


def _most_within(values: Array, reach: int) -> Array:
    return sliding_window_view(np.pad(values, reach), 2 * reach + 1).max(axis=1)
