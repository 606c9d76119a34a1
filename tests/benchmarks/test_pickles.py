import collections
import os
import pickle

import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.results.pickles import read_pickle
from express_eqa.benchmarks.row import Row


@pytest.fixture
def read(tmp_path):
    def from_bytes(data):
        (tmp_path / "results.pkl").write_bytes(data)
        return read_pickle(tmp_path / "results.pkl")

    return from_bytes


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_numpys_values_come_back_as_plain_data(read, protocol):
    grid = np.arange(6, dtype=">f4").reshape(2, 3)
    content = collections.OrderedDict(
        {np.str_("a"): np.float32(1.5), np.int64(7): np.bool_(True), "none": np.str_("")},
        grids=(grid, np.asfortranarray(grid)),
        objects=np.array(["x", None], object),
        words=np.array(["沙发", "b"]),
        empty=np.zeros(0),
    )
    assert read(pickle.dumps(content, protocol)) == {
        "a": 1.5, 7: True, "none": "", "grids": [grid.tolist()] * 2, "objects": ["x", None],
        "words": ["沙发", "b"], "empty": [],
    }  # fmt: skip


def test_anything_else_is_refused_by_name_and_not_run(read, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    for content, name in [(MakesAFolder(), "mkdir"), (np.load, "numpy.load"), (eval, "builtins.eval")]:
        with pytest.raises(EqaError, match=rf"results\.pkl asks for '.*{name}'"):
            read(pickle.dumps([{"gen_answer": content}]))
    assert not (tmp_path / "made").exists()


def test_a_pickle_cut_anywhere_is_named(read):
    data = pickle.dumps([{"path_len": np.float32(2), "end_pts": np.ones(3)}])
    for length in range(0, len(data), 3):
        with pytest.raises(EqaError, match="cut short"):
            read(data[:length])


def test_appended_pickles_are_not_read_in_part(read):
    with pytest.raises(EqaError, match="goes on after its first pickle"):
        read(pickle.dumps([1]) + pickle.dumps([2]))


def test_small_files_cannot_stand_for_huge_or_bottomless_values(read):
    assert read(b"\x80\x04]r\xff\xff\xff\x7f.") == []  # A memo place of two thousand million.
    assert read(pickle.dumps(np.zeros((10**9, 0)))) == []
    with pytest.raises(EqaError, match="no pickle of plain data"):
        read(b"\x80\x04})" + b"\x85" * 1000 + b"Ns.")  # A tuple within tuples, as a key.
    doubled = [0]
    for _ in range(60):
        doubled = [doubled, doubled]
    row = Row(read(pickle.dumps({"steps": doubled})), "here")
    with pytest.raises(EqaError, match="not a finite number"):
        row.number("steps")
