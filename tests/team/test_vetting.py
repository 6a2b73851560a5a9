import io
import json
import random
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from segue.analysis.record import LUT, MAKERS
from segue.library.arrayfile import ArrayReader
from segue.library.label import Label
from segue.service.team.vetting import FORMS, UnsoundError, vet
from tests.stored import array_file


@pytest.fixture(scope="module")
def sound(finished, clips):
    return array_file(finished[0], clips[0])


def vetted(path, sound):
    return vet(path, sound.stem, [MAKERS], lambda _: None)


def altered(sound, path, changes, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(sound) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in (members | {name: change(members.get(name)) for name, change in changes.items()}).items():
            if content is not None:
                archive.writestr(name, content)
    return path


def rows(change):
    def rewrite(content):
        np.save(stream := io.BytesIO(), change(np.load(io.BytesIO(content))))
        return stream.getvalue()

    return rewrite


def label(*keys, to):
    def rewrite(content):
        inner = whole = json.loads(content)
        for key in keys[:-1]:
            inner = inner[key]
        inner[keys[-1]] = to
        return json.dumps(whole)

    return {"label.json": rewrite}


def large_thumbnails(old):
    return np.array([cv2.imencode(".jpg", np.zeros((900, 900, 3), np.uint8))[1].tobytes()] * len(old))


def test_every_array_has_a_form():
    assert FORMS.keys() == {*MAKERS, LUT}


def test_what_segue_made_passes(sound, tmp_path):
    assert vetted(altered(sound, tmp_path / "same.npz", {}), sound).info.frames == 48


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"label.json": lambda _: None}, "damaged"),
        ({"label.json": lambda _: "[" * 10_000}, "damaged"),
        ({"label.json": lambda _: " " * 10**7}, "too large"),
        (label("media_id", to="0" * 64), "other media"),
        (label("makers", "embeddings", to="another"), "other models"),
        (label("info", "frames", to="48"), "damaged"),
        (label("info", "frames", to=10**12), "impossible"),
        (label("info", "frames", to=49), "wrong length"),
        (label("info", "width", to=0), "impossible"),
        (label("info", "defect", to="\x1b[2J"), "impossible"),
        (label("info", "clock", "rate", to="1e999999999"), "damaged"),
        (label("info", "clock", "drop_frame", to=True), "impossible"),
        ({"../outside/0.npy": lambda _: b""}, "no array"),
        ({"people/0.npy": lambda _: None}, "people has the wrong length"),
        ({"sound/1.npy": lambda _: b""}, "gap"),
        ({"flow/0.npy": lambda _: bytes(10**8)}, "too large"),
        ({"marks/0.npy": lambda content: content[:-1]}, "damaged"),
        ({"marks/0.npy": rows(lambda old: old.astype(np.int8))}, "wrong type"),
        ({"cameras/0.npy": rows(lambda old: old.astype(">f2"))}, "wrong type"),
        ({"colours/0.npy": rows(lambda old: old[:, 1:])}, "wrong shape"),
        ({"flow_known/0.npy": rows(lambda old: old[1:])}, "wrong length"),
        ({"embeddings/0.npy": rows(lambda old: old * np.float16("nan"))}, "impossible values"),
        ({"people/0.npy": rows(lambda old: old + 9)}, "impossible values"),
        ({"crops/0.npy": rows(lambda old: old + 0.5)}, "impossible values"),
        ({"tone/0.npy": rows(np.zeros_like)}, "impossible values"),
        ({"thumbnails/0.npy": rows(large_thumbnails)}, "impossible values"),
        ({"thumbnails/0.npy": rows(lambda old: np.full(len(old), b"<svg/>"))}, "impossible values"),
        ({"moment_frames/0.npy": rows(lambda old: old + 48)}, "outside the clip"),
        ({"shot_starts/0.npy": rows(lambda old: old + 1)}, "starts late"),
    ],
)
def test_what_is_refused(sound, tmp_path, changes, complaint):
    with pytest.raises(UnsoundError, match=complaint):
        vetted(altered(sound, tmp_path / "altered.npz", changes), sound)


def test_a_method_whose_output_cannot_be_bounded_is_refused(sound, tmp_path):
    with pytest.raises(UnsoundError, match="unknown way"):
        vetted(altered(sound, tmp_path / "bzip.npz", {}, zipfile.ZIP_BZIP2), sound)


def test_a_pickle_is_never_loaded(sound, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(UnsoundError, match="wrong type"):
        vetted(altered(sound, tmp_path / "pickle.npz", {"colours/0.npy": rows(lambda _: np.array([Trap()]))}), sound)
    assert not (tmp_path / "ran").exists()


def test_a_flipped_bit_is_refused_or_changes_nothing(sound, tmp_path):
    def contents(path):
        with ArrayReader(path) as record:
            return Label.read(path), {name: record.rows(name).tobytes() for name in FORMS}

    chance, original, expected, refused = random.Random(0), sound.read_bytes(), contents(sound), 0
    for _ in range(200):
        flipped = bytearray(original)
        flipped[-chance.randint(1, chance.choice([2000, len(original)]))] ^= 1 << chance.randrange(8)
        (path := tmp_path / "flipped.npz").write_bytes(flipped)
        try:
            vetted(path, sound)
        except UnsoundError:
            refused += 1
        else:
            assert contents(path) == expected
    assert refused > 100
