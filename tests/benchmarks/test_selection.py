import pytest

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.selection import select
from tests.support.question_files import official_record, write_json


@pytest.fixture
def questions(tmp_path):
    records = [official_record(n, scene_id=f"hm3d/val/0000{n % 2}-Scene{n % 2}") for n in range(14)]
    return read_questions(write_json(tmp_path / "q.json", records))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"limit": 2}, [0, 1]),
        ({"types": ["State", "existence"]}, [0, 1, 7, 8]),
        ({"types": ["state"], "scenes": ["00001"]}, [7]),
        ({"scenes": ["Scene0"], "limit": 2}, [0, 2]),
        ({"scenes": ["hm3d/val/00001-Scene1/"], "ids": ["5", "2", "3"]}, [3, 5]),
    ],
)
def test_filters_combine_and_keep_the_order(questions, options, expected):
    assert [int(question.id) for question in select(questions, **options)] == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"types": ["countng"]}, "Did you mean 'counting'"),
        ({"ids": ["99"]}, "Unknown question id '99'"),
        ({"types": ["state"], "ids": ["1"]}, "No question"),
        ({"limit": 0}, "at least 1"),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(questions, options, cause):
    with pytest.raises(EqaError, match=cause):
        select(questions, **options)
