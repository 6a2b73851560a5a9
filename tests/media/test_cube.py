import numpy as np
import pytest

from segue.analysis.grade import Grade
from segue.analysis.grading import graded
from segue.errors import MediaError
from segue.media.cube import read_cube
from tests.footage import cube_rows

COLOURS = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
TURNED = cube_rows(lambda rgb: rgb[:, [1, 2, 0]], 3)
SAME = cube_rows(lambda rgb: rgb, 2)


def applied(tmp_path, content):
    (path := tmp_path / "été.cube").write_bytes(content if isinstance(content, bytes) else content.encode())
    return graded(COLOURS, Grade(lut=read_cube(path))) / 255


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        (f"LUT_3D_SIZE 3\n{TURNED}", lambda rgb: rgb[..., [1, 2, 0]]),
        ("LUT_1D_SIZE 2\n1 0 0\n0 1 0.5", lambda rgb: (1, 0, 0) + rgb * (-1, 1, 0.5)),
        (f"LUT_3D_SIZE 2\nDOMAIN_MIN -1 0 0\nDOMAIN_MAX 1 2 1\n{SAME}", lambda rgb: (0.5, 0, 0) + rgb / (2, 2, 1)),
        (f"LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0.5 1\n{SAME}", lambda rgb: (2 * rgb - 1).clip(0)),
        (f"LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\n{SAME}", lambda rgb: (64 + 876 * rgb) / 1023),
        (
            f"LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 3\n0 0 0\n1 1 1\n{TURNED}",
            lambda rgb: rgb[..., [1, 2, 0]] / 2,
        ),
    ],
    ids=["3D", "1D", "domain", "input range", "video range", "shaper"],
)
def test_each_dialect_gives_its_colours(tmp_path, text, effect):
    assert applied(tmp_path, text) == pytest.approx(effect(COLOURS / 255), abs=2 / 255)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_way_it_was_saved_does_not_matter(tmp_path, encoding):
    text = f'# Créé\n\nTITLE "Day #1"\n LUT_3D_SIZE\t2 # points\n{SAME}\n\n'.replace("\n", "\r\n")
    assert applied(tmp_path, text.encode(encoding)) == pytest.approx(COLOURS / 255, abs=2 / 255)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no LUT_3D_SIZE"),
        (f"LUT_3D_SIZE 3\n{SAME}", "calls for 27 rows of numbers, and it has 8"),
        ("LUT_3D_SIZE 1\n0 0 0", "from 2 up"),
        ("LUT_1D_SIZE 2\n0 0 0\n0,5 1 1", "line 3, '0,5 1 1'"),
        ("LUT_1D_SIZE 2\n0 0 0\nnan 1 1", "line 3"),
        ("LUT_1D_SIZE 2\n0 0 0\n1023 1023 1023", "far above 1"),
        (f"LUT_3D_SIZE 2\nDOMAIN_MAX 0 1 1\n{SAME}", "input range"),
    ],
)
def test_a_broken_one_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(MediaError, match=f"{cause}.*Export the LUT again"):
        applied(tmp_path, text)


def test_a_huge_one_is_refused(tmp_path):
    with pytest.raises(MediaError, match="too large"):
        applied(tmp_path, bytes(33 << 20))
