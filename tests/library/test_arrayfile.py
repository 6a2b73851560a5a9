import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.library.arrayfile import CHUNK_ROWS, ArrayReader, ArrayWriter

counts = st.integers(0, 3 * CHUNK_ROWS) | st.sampled_from([0, CHUNK_ROWS, 2 * CHUNK_ROWS])


@settings(max_examples=60)
@given(st.sampled_from(["signatures", "marks"]), st.lists(counts, max_size=4), counts, counts)
def test_any_rows_read_back_however_they_were_appended(tmp_path_factory, name, lengths, start, count):
    rows = np.random.default_rng(0).integers(0, 256, (sum(lengths), 3), np.uint8)
    path = tmp_path_factory.getbasetemp() / "arrays.npz"
    with ArrayWriter(path) as writer:
        for piece in np.split(rows, np.cumsum(lengths, dtype=int)):
            writer.append(name, piece)
    with ArrayReader(path) as reader:
        assert reader.rows(name).tolist() == rows.tolist()
        assert reader.rows(name, start, start + count).tolist() == rows[start : start + count].tolist()
