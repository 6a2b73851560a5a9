"""What tracing sees through, on the demo's clips and through the real daemon."""

import itertools
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.conform.edit import SIZE, pictures, save, scaled, title
from tests.driver import Segue

WIDTH, HEIGHT = SIZE
BLACK, WHITE = (np.full((HEIGHT, WIDTH, 3), level, np.uint8) for level in (0, 255))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """It has only the first half of the cup's take, a title, a still, and a smaller and a grey copy of the cockatoo."""
    rushes = tmp_path_factory.mktemp("rushes")
    for sample in ("cockatoo", "box", "towers"):
        save(rushes / f"{sample}.mov", pictures(sample))
    save(rushes / "cup.mov", pictures("cup")[:48])
    save(rushes / "a_small_bird.mov", scaled(pictures("cockatoo")[:40], (224, 126)))
    save(rushes / "a_grey_bird.mov", regraded(pictures("cockatoo")[:90]))
    save(rushes / "titles.mov", [*title(24), *[BLACK] * 24])
    cv2.imwrite(str(rushes / "photo.png"), pictures("rooftop")[0][..., ::-1])
    driver = Segue(tmp_path_factory.mktemp("home"))
    driver.run("index", rushes)
    yield driver
    driver.stop()


def cropped(frames, left, top, width, height, size=SIZE):
    return [cv2.resize(one[top : top + height, left : left + width], size) for one in frames]


def regraded(frames):
    greys = (255 * (np.asarray(frames).mean(axis=3, keepdims=True) / 255) ** 0.6).astype(np.uint8)
    return list(greys.repeat(3, axis=3))


def burnt_in(frames):
    marked = [one.copy() for one in frames]
    for number, one in enumerate(marked):
        cv2.rectangle(one, (105, 4), (215, 22), (0, 0, 0), -1)
        cv2.putText(one, f"01:00:00:{number:02}", (110, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1)
        cv2.putText(one, "So it begins", (100, 165), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
        cv2.circle(one, (285, 40), 20, (250, 40, 40), -1)
    return marked


def letterboxed(frames):
    return list(np.pad(np.asarray(frames)[:, 22:-22], ((0, 0), (22, 22), (0, 0), (0, 0))))


def mixed(outgoing, incoming):
    shares = np.linspace(0, 1, len(outgoing) + 2)[1:-1]
    return [cv2.addWeighted(a, 1 - share, b, share, 0) for a, b, share in zip(outgoing, incoming, shares, strict=True)]


def conform(library, path, *shots, **options):
    return library.json("conform", save(path, list(itertools.chain(*shots)), **options))["events"]


def listed(events):
    return [
        (
            one["start_frame"],
            one["end_frame"],
            one["path"] and Path(one["path"]).name,
            one["source_start_frame"],
            one["speed"],
        )
        for one in events
    ]


def test_retimes_a_jump_cut_and_a_six_frame_shot_are_exact(library, tmp_path):
    bird, box, towers = map(pictures, ("cockatoo", "box", "towers"))
    shots = (
        box[56:68].repeat(2, axis=0),
        bird[44:50],
        towers[50:30:-1],
        bird[50:90:2],
        box[40:55],
        box[70:90],
        [bird[70]] * 12,
    )
    events = conform(library, tmp_path / "retimes.mov", *shots)
    assert listed(events) == [
        (0, 24, "box.mov", 56, 0.5),
        (24, 30, "cockatoo.mov", 44, 1),
        (30, 50, "towers.mov", 31, -1),
        (50, 70, "cockatoo.mov", 50, 2),
        (70, 85, "box.mov", 40, 1),
        (85, 105, "box.mov", 70, 1),
        (105, 117, "cockatoo.mov", 70, 0),
    ]
    assert [one["why"] for one in events] == [""] * 7


def test_reframing_grades_and_burn_ins_are_seen_through_at_a_low_bit_rate(library, tmp_path):
    bird, box, towers = map(pictures, ("cockatoo", "box", "towers"))
    shots = (
        cropped(bird[45:65, :, ::-1], 20, 30, 224, 126),
        regraded(box[20:40]),
        burnt_in(towers[10:30]),
        letterboxed(box[60:80]),
    )
    events = conform(library, tmp_path / "looks.mov", *shots, crf="33")
    assert listed(events) == [
        (0, 20, "cockatoo.mov", 45, 1),
        (20, 40, "box.mov", 20, 1),
        (40, 60, "towers.mov", 10, 1),
        (60, 80, "box.mov", 60, 1),
    ]
    assert [one["flipped"] for one in events] == [True, False, False, False]
    window = events[0]["window"]
    assert [window[side] for side in ("left", "top", "right", "bottom")] == pytest.approx(
        [76 / 320, 1 / 6, 300 / 320, 156 / 180], abs=0.015
    )


def test_a_vertical_cut_down_at_another_rate(library, tmp_path):
    at_30 = (np.arange(30) * 0.8).astype(int)
    shots = (
        cropped(pictures(sample)[50 + at_30], left, 0, 101, 180, (180, 320))
        for sample, left in (("cockatoo", 90), ("box", 170))
    )
    events = conform(library, tmp_path / "vertical.mov", *shots, rate=30)
    assert listed(events) == [(0, 30, "cockatoo.mov", 50, 1), (30, 60, "box.mov", 50, 1)]
    assert [one["source_end_frame"] for one in events] == [74, 74]


def test_a_dissolve_is_cut_in_its_middle_and_a_dip_belongs_to_its_shots(library, tmp_path):
    bird, box, towers = map(pictures, ("cockatoo", "box", "towers"))
    dissolve, dip = (
        mixed(bird[60:72], box[10:22]),
        [*mixed(box[40:46], [WHITE] * 6), *[WHITE] * 4, *mixed([WHITE] * 6, towers[20:26])],
    )
    events = conform(
        library,
        tmp_path / "blends.mov",
        bird[45:60],
        dissolve,
        box[22:40],
        dip,
        towers[26:40],
        mixed(towers[40:48], [BLACK] * 8),
        [BLACK] * 6,
    )
    assert listed(events) == [
        (0, 21, "cockatoo.mov", 45, 1),
        (21, 51, "box.mov", 16, 1),
        (51, 55, None, None, None),
        (55, 83, "towers.mov", 20, 1),
        (83, 89, None, None, None),
    ]
    assert [one["dissolve_frames"] for one in events] == [0, 12, 0, 0, 0]


def test_every_part_of_a_split_screen_is_traced_or_missing(library, tmp_path):
    parts = [
        scaled(pictures(sample)[start : start + 24], (160, 90))
        for sample, start in (("cockatoo", 50), ("box", 30), ("towers", 5), ("walker", 0))
    ]
    events = conform(
        library, tmp_path / "split.mov", np.concatenate([np.concatenate(parts[:2], 2), np.concatenate(parts[2:], 2)], 1)
    )
    assert listed(events) == [
        (0, 24, "cockatoo.mov", 50, 1),
        (0, 24, "box.mov", 30, 1),
        (0, 24, "towers.mov", 5, 1),
        (0, 24, None, None, None),
    ]
    corners = [(one["pane"]["left"], one["pane"]["top"]) for one in events]
    assert np.allclose(corners, [(0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5)], atol=0.02)


def test_titles_black_and_another_take_are_no_sources_but_a_photo_is(library, tmp_path):
    shots = title(20), [BLACK] * 10, pictures("cup")[60:90], [pictures("rooftop")[0]] * 15
    events = conform(library, tmp_path / "strangers.mov", *shots)
    assert listed(events) == [(0, 30, None, None, None), (30, 60, None, None, None), (60, 75, "photo.png", 0, 0)]
    assert [one["why"] for one in events] == ["it is a title, bars or blank", "no source was found", ""]


def test_the_better_original_is_preferred_and_the_others_are_listed(library, tmp_path):
    (event,) = conform(library, tmp_path / "bird.mov", regraded(pictures("cockatoo")[8:32]))
    assert (event["status"], *listed([event])[0]) == ("exact", 0, 24, "cockatoo.mov", 8, 1)
    others = [(Path(one["path"]).name, one["source_start_frame"]) for one in event["alternatives"]]
    assert others == [("a_grey_bird.mov", 8), ("a_small_bird.mov", 8)]


def test_a_shot_in_which_nothing_moves_is_not_called_exact(library, tmp_path):
    held = [pictures("astronaut")[0]] * 60
    source = save(tmp_path / "locked_off.mov", held)
    cut = save(tmp_path / "cut.mov", [*held[:20], *pictures("box")[:12]])
    event, _ = library.json("conform", cut, "--in", source)["events"]
    assert (event["status"], event["end_frame"], len(event["alternatives"])) == ("ambiguous", 20, 1)


def test_a_freeze_on_a_sources_first_frame_is_not_part_of_its_playing(library, tmp_path):
    bird = pictures("cockatoo")
    events = conform(library, tmp_path / "held.mov", [bird[0]] * 20, bird[:30])
    assert [(one["speed"], one["source_start_frame"] <= 2) for one in events] == [(0, True), (1, True)]
    assert events[1]["start_frame"] - events[1]["source_start_frame"] == 20


def test_a_blurred_backdrop_is_not_missing_and_a_sources_own_bars_are_no_crop(library, tmp_path):
    tall = [cv2.GaussianBlur(cv2.resize(one[:, 110:210], (180, 320)), (0, 0), 8) for one in pictures("towers")[:24]]
    for backdrop, one in zip(tall, scaled(pictures("towers")[:24], (180, 102)), strict=True):
        backdrop[109:211] = one
    assert listed(conform(library, tmp_path / "tall.mov", tall)) == [(0, 24, "towers.mov", 0, 1)]
    master = save(tmp_path / "scope.mov", letterboxed(pictures("walker")))
    cut = save(tmp_path / "cut.mov", letterboxed(pictures("walker")[10:34]))
    (event,) = library.json("conform", cut, "--in", master)["events"]
    assert (event["source_start_frame"], "crop" in event["changes"]) == (10, False)
