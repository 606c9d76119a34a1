import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Box, Pose
from express_eqa.benchmarks.question import QUESTION_TYPES, Question, RecordedAction
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.writing import write_questions
from tests.support.question_files import official_record, write_a_eqa, write_hm_eqa, write_json

texts = st.text(min_size=1, max_size=12).map(str.strip).filter(bool)
metres = st.floats(-100, 100)
poses = st.builds(Pose.facing, st.tuples(metres, metres, metres), st.floats(-4, 4))
questions = st.builds(
    Question,
    id=texts | st.integers(0).map(str),
    benchmark=st.sampled_from(["express-bench", "hm-eqa", "a-eqa"]),
    scene_id=st.just("my scenes/00001-Flat"),
    trajectory_id=texts,
    type=st.sampled_from(QUESTION_TYPES),
    question=texts,
    answer=texts,
    extra_answers=st.lists(texts, max_size=2),
    choices=st.lists(texts, max_size=2),
    start=poses,
    goal=poses,
    geodesic_distance=st.floats(0, 100),
    actions=st.lists(st.builds(RecordedAction, pose=poses), max_size=3),
    evidence=st.lists(st.builds(Box, texts, st.just((0, 0, 0)), st.just((1, 2, 3))), max_size=2),
    provenance=st.none() | texts,
)
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["x", "min", "step_0"]), inner)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@settings(max_examples=40)
@given(st.lists(questions, min_size=1, max_size=3, unique_by=lambda question: question.id))
def test_what_is_written_reads_back_exactly(folder, written):
    write_questions(folder / "set.json", written)
    assert read_questions(folder / "set.json") == written


@settings(max_examples=200)
@given(st.sampled_from([*official_record(), "actions", "evidence", "choices", "step_length"]), values)
def test_any_value_is_refused_or_read_into_a_record_that_can_be_stored(folder, field, value):
    try:
        read = read_questions(write_json(folder / "odd.json", [official_record(**{field: value})]))
    except EqaError as error:
        assert "odd.json" in str(error)
    else:
        write_questions(folder / "again.json", read)
        assert read_questions(folder / "again.json") == read


@settings(max_examples=200)
@given(st.sampled_from([write_hm_eqa, write_a_eqa]), st.data())
def test_damaged_bytes_never_lose_a_record_unnoticed(folder, write, data):
    clean = read_questions(write_json(folder / "clean.json", [official_record(n) for n in range(3)]))
    path = write(folder / write.__name__, clean)
    damaged = data.draw(st.sampled_from(sorted(path.parent.iterdir())))
    content = damaged.read_bytes()
    place = data.draw(st.integers(0, len(content) - 1))
    damaged.write_bytes(
        content[:place] + data.draw(st.sampled_from(b'",;\n\0[{\xff-')).to_bytes() + content[place + 1 :]
    )
    with contextlib.suppress(EqaError):
        assert len(read_questions(path)) == 3
