import itertools
import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.device import best_device
from segue.analysis.networks import Networks
from segue.analysis.record import Mark
from segue.arrays import unit_rows
from segue.cli.demo import SAMPLES
from segue.errors import WrongCallError
from segue.library.arrayfile import ArrayWriter
from segue.library.label import Label
from segue.media.info import MediaInfo
from segue.media.timecode import Clock
from segue.sources.sam.events import LEAST_FRAMES, LEAST_SCORE, events_of
from segue.sources.sam.grid import Scan, source_grid
from segue.sources.sam.lines import Cells, find_lines, score
from segue.sources.sam.method import Sam
from segue.sources.sam.networks import Aligner, planes
from segue.sources.sam.recall import recall
from segue.sources.sam.scanning import EachSecond
from segue.sources.spans import Source, Span, Status
from tests.footage import encode, from_arrays, sample_frames
from tests.stored import array_file
from training.sam.annotations import Copy, read_copies
from training.sam.bank import Bank, Describer
from training.sam.train import trained
from training.sam.vsc import annotated_bank

RATE = 24
HEADER = "query_id,ref_id,query_start,query_end,ref_start,ref_end"


def unheard(share):
    assert 0 <= share <= 1


def info_of(seconds):
    return MediaInfo(Clock(Fraction(RATE)), seconds * RATE, 320, 180, True, "")


def wandering(seconds, seed):
    """Descriptors of which each is much like the one before."""
    steps = np.random.default_rng(seed).normal(size=(seconds + 3, 384))
    return unit_rows(sum(steps[shift : shift + seconds] for shift in range(4)))


def written(path, **arrays):
    with ArrayWriter(path) as writer:
        for name, rows in arrays.items():
            writer.append(name, np.asarray(rows))
    return path


def source_of(folder, name, descriptors, **changes):
    arrays = {
        "embeddings": descriptors,
        "moment_frames": np.arange(len(descriptors)) * RATE + RATE // 2,
        "shot_starts": [0],
        "marks": np.zeros(len(descriptors) * RATE, np.uint8),
    } | changes
    return Source(name, info_of(len(arrays["marks"]) // RATE), written(folder / f"{name}.npz", **arrays))


def scan_of(folder, *panes):
    """The descriptors are disturbed, as a copy's are."""
    descriptors = np.stack(panes, axis=1)
    descriptors = unit_rows(descriptors + np.random.default_rng(9).normal(0, 0.02, descriptors.shape))
    regions = [(number / len(panes), 0, (number + 1) / len(panes), 1) for number in range(len(panes))]
    path = written(folder / "scan.npz", descriptors=descriptors, panes=regions, extent=[0, len(descriptors) * RATE])
    return path, info_of(len(descriptors))


def sourced(events):
    """The start, the end and the source's start in seconds."""
    spans = [event.span for event in events if event.span]
    return [
        (one.media_id, *(round(at / RATE) for at in (one.frames.start, one.frames.stop, one.position))) for one in spans
    ]


@pytest.mark.parametrize(("slope", "penalty"), [(1, 0), (2, 0.1), (0.5, 0.1), (1.25, 0.025), (-1, 0)])
def test_the_score_is_the_papers(slope, penalty):
    assert score(np.array([0.6, 1.0]), slope, 1.25) == pytest.approx(0.8 - 1.25 * 0.2 - penalty)


def test_each_of_the_three_settings_gives_its_own_line():
    heat = np.array([0.01, 0.09, 0.2, 0.9, 0.7])
    lines = find_lines(Cells.of(np.diag(heat)))
    wanted = [heat[start:].mean() - weight * heat[start:].std() for start, weight in ((3, 0.5), (2, 1.25), (0, 2))]
    assert [line.score for line in lines] == pytest.approx(wanted)
    assert [line.rows for line in lines] == [range(3, 5), range(2, 5), range(1, 5)]


@pytest.mark.parametrize("slope", [1, 0.5, 1.5, 2, -1])
def test_ransac_finds_a_line_past_a_blob_that_touches_it(slope):
    heat = np.zeros((60, 128))
    heat[10:40] = (1.5 - np.abs(np.arange(128) - (50.3 + slope * np.arange(30)[:, None]))).clip(0, 1)
    heat[11:14, 50:64] = np.maximum(heat[11:14, 50:64], 0.4)
    line = max(find_lines(Cells.of(heat)), key=lambda line: len(line.rows))
    assert abs(line.rows.start - 10) + abs(line.rows.stop - 40) <= 1
    assert line.slope == pytest.approx(slope, abs=0.04)
    assert line.column + line.slope * (25 - line.rows.start) == pytest.approx(50.3 + 15 * slope, abs=0.2)


def test_moments_are_blended_within_a_shot_and_black_is_nothing(tmp_path):
    marks = np.repeat(np.uint8([0, 0, 0, 0, 0, Mark.BLANK]), RATE)
    source = source_of(tmp_path, "a", np.eye(3), moment_frames=[12, 60, 110], shot_starts=[0, 72], marks=marks)
    half = math.sqrt(0.5)
    wanted = [(1, 0, 0), (half, half, 0), (0, 1, 0), (0, 0, 1), (0, 0, 1), (0, 0, 0)]
    assert source_grid(source) == pytest.approx(np.array(wanted), abs=1e-3)


def test_planted_copies_are_found_and_the_rest_is_missing(tmp_path):
    a, b, video = wandering(60, 1), wandering(30, 2), wandering(50, 3)
    video[5:17], video[30:36] = a[40:52], b[3:9]
    sources = [source_of(tmp_path, *one) for one in (("a", a), ("b", b), ("c", wandering(40, 4)))]
    cards = source_of(tmp_path, "cards", [], marks=np.full(48, Mark.CARD, np.uint8))
    events = Sam().trace(*scan_of(tmp_path, video), [*sources, cards], tmp_path, unheard)
    assert sourced(events) == [("a", 5, 17, 40), ("b", 30, 36, 3)]
    assert [event.status for event in events] == [Status.MISSING, Status.AMBIGUOUS] * 2 + [Status.MISSING]
    assert all("second" in event.why for event in events if event.span)
    (nothing,) = Sam().trace(*scan_of(tmp_path, video), sources[2:], tmp_path, unheard)
    assert (nothing.frames, nothing.status) == (range(50 * RATE), Status.MISSING)


def test_a_copy_that_crosses_windows_past_128_seconds_is_one_span(tmp_path):
    film, video = wandering(420, 1), wandering(300, 2)
    video[100:280] = film[215:395]
    events = Sam().trace(*scan_of(tmp_path, video), [source_of(tmp_path, "film", film)], tmp_path, unheard)
    assert sourced(events) == [("film", 100, 280, 215)]


def test_recall_is_bounded_and_takes_the_best_pane(tmp_path):
    video = wandering(4, 1)
    takes = [unit_rows(video + number / 40 * wandering(4, 2)) for number in range(30)]
    sources = [source_of(tmp_path, str(number), take) for number, take in enumerate(takes)]
    recalled = list(recall(Scan.read(scan_of(tmp_path, wandering(4, 3), video)[0]), sources[::-1]))
    assert {one.source.media_id for one in recalled} == set("01234")
    assert {one.pane.left for one in recalled} == {0.5}


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(1, 40), st.floats(-2, 2), st.floats(0, 1)), max_size=6))
def test_events_cover_the_frames_and_keep_to_the_best_span(drawn):
    frames = range(100, 140)
    spans = [
        Span(frames[start : start + length], str(number), 500, step, chance)
        for number, (start, length, step, chance) in enumerate(sorted(drawn, key=lambda one: -one[3]))
    ]
    events = events_of(spans, frames)
    assert [frame for event in events for frame in event.frames] == list(frames)
    assert all(len(event.frames) >= LEAST_FRAMES for event in events)

    def best_at(frame):
        return next((span for span in spans if frame in span.frames and span.score >= LEAST_SCORE), None)

    for best, run in itertools.groupby(frames, best_at):
        for frame in run if len(run := list(run)) >= LEAST_FRAMES else ():
            (event,) = (one for one in events if frame in one.frames)
            assert event.status is (Status.AMBIGUOUS if best else Status.MISSING)
            if best:
                assert (event.span.media_id, event.span.frames) == (best.media_id, event.frames)
                assert abs(event.span.source_frame(frame) - best.source_frame(frame)) <= 1


@pytest.mark.parametrize(
    ("frames", "middles"), [(None, [5, 15, 25]), (range(3, 21), [8, 18]), (range(12, 14), [13]), (range(20, 99), [25])]
)
def test_the_middle_of_each_second_is_taken(tmp_path, frames, middles):
    counting = from_arrays((np.full((32, 32, 3), 8 * number, np.uint8) for number in range(30)), 10)
    seconds = EachSecond(encode(tmp_path / "counting.mp4", counting, rate=10), frames)
    assert [round(rgb.mean() / 8) for rgb in seconds] == middles
    assert (seconds.extent, seconds.info.frames) == (range(30)[frames.start : frames.stop] if frames else range(30), 30)


@pytest.fixture(scope="module")
def cockatoo():
    return sample_frames("cockatoo.mp4", (320, 180))


def test_a_real_copy_is_traced_in_a_bordered_split_screen(segue, cockatoo, tmp_path):
    segue.run("index", SAMPLES / "cockatoo.mp4")
    arrays = array_file(segue, SAMPLES / "cockatoo.mp4")
    source = Source("cockatoo", Label.read(arrays).info, arrays)
    pictures = np.zeros((40, 220, 640, 3), np.uint8)
    pictures[:, 20:200, :320] = sample_frames("towers.mp4", (320, 180))[:80:2]
    pictures[10:, 20:200, 320:] = cockatoo[100:220:4] * 0.8
    video, scan = encode(tmp_path / "cut.mp4", from_arrays(pictures, 5), rate=5), tmp_path / "scan.npz"
    info = Sam().scan(video, None, scan, Networks(segue.home.models, best_device()), unheard)
    missing, found = Sam().trace(scan, info, [source], tmp_path, unheard)
    assert (missing.frames, missing.status, found.frames) == (range(10), Status.MISSING, range(10, 40))
    assert found.span.position == pytest.approx(100, abs=20)
    assert found.span.speed(info.clock.rate, source.info.clock.rate) == 1
    assert found.pane == pytest.approx((0.5, 20 / 220, 1, 200 / 220), abs=0.02)


def test_w18_gives_a_heat_map_as_large_as_its_matrix():
    network = Aligner.w18().eval()
    assert network.body.stage4_cfg["num_channels"] == (18, 36, 72, 144)
    with torch.inference_mode():
        assert network(planes(torch.rand(1, 16, 8))).shape == (1, 16, 8)


def test_the_daemon_can_name_the_method_without_torch():
    check = "import sys, segue.sources.sam.method; sys.exit(bool({'torch', 'timm', 'faiss'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\nQ1,R2,1.5,3,0,1.5\n",
        "\ufeffTruth\r\nRef ID;Query ID;note;ref_start;ref_end;query_start;query_end\r\n\r\nR2; Q1;;0;1,5;1,5;3\r\n",
    ],
)
def test_annotations_are_read_however_they_were_saved(tmp_path, text):
    (tmp_path / "truth.csv").write_bytes(text.encode())
    assert read_copies(tmp_path / "truth.csv") == [Copy("Q1", "R2", 1.5, 3, 0, 1.5)]


@pytest.mark.parametrize("row", ["Q1,R2,3,1,0,2", "Q1,R2,1,nan,0,2", "Q1,R2,1,3,0", "Q1,R2,1,5,3,0,2", ",R2,1,3,0,2"])
def test_a_bad_annotation_is_named(tmp_path, row):
    (tmp_path / "truth.csv").write_text(f"{HEADER}\nQ1,R2,1,3,0,2\n{row}\n")
    with pytest.raises(WrongCallError, match="Line 3"):
        read_copies(tmp_path / "truth.csv")


def test_annotated_videos_make_a_bank_that_trains(cockatoo, tmp_path):
    for name, pictures in (("R1", cockatoo[:240:60]), ("Q1", cockatoo[[270, 120, 180]])):
        encode(tmp_path / f"{name}.mp4", from_arrays(pictures, 1), rate=1)
    describer = Describer(is_pretrained=False)
    with pytest.raises(WrongCallError, match="no video named R2"):
        annotated_bank(tmp_path, [Copy("Q1", "R2", 1, 3, 2, 4)], describer)
    annotated_bank(tmp_path, [Copy("Q1", "R1", 1, 3, 2, 4)], describer).save(tmp_path / "bank.npz")
    bank = Bank.load(tmp_path / "bank.npz")
    assert bank.strips[0].copies.tolist() == [[1, 0, 2], [2, 0, 3]]
    assert (bank.strips[0].descriptors[1:] @ bank.references[0].T).argmax(axis=1).tolist() == [2, 3]
    network = Aligner.narrow()
    before = network.body.conv1.weight.clone()
    after = trained(network, "narrow", bank, 1, best_device()).body.conv1.weight.cpu()
    assert after.isfinite().all() and not after.equal(before)
