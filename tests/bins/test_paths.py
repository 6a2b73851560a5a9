"""Which paths `forget` and the bins take for their own."""

import unicodedata
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from segue.library.paths import within

paths = st.lists(st.sampled_from(["a", "a b", "ab", "A", "é", "東京", "a.mov"]), max_size=4).map(
    lambda parts: Path(Path.cwd().anchor, *parts)
)


@given(st.lists(paths, max_size=3), paths, st.sampled_from(["NFC", "NFD"]))
def test_a_path_is_within_its_folders_in_either_form_and_not_within_their_namesakes(tops, path, form):
    assert within(tops)(unicodedata.normalize(form, str(path))) == any(map(path.is_relative_to, tops))
