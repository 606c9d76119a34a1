from importlib import metadata

import pytest

from express_eqa.base.contract import Task
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_question_set, read_questions
from express_eqa.benchmarks.registry import rules_of, task_of
from express_eqa.benchmarks.writing import write_questions
from tests.support.question_files import PADDING, official_record, write_a_eqa, write_hm_eqa, write_json
from tests.support.riddles import Riddles

RIDDLES = "tests.support.riddles:Riddles"


@pytest.fixture
def official(tmp_path):
    return write_json(tmp_path / "official.json", [official_record(0)])


@pytest.fixture
def riddles(tmp_path):
    (tmp_path / "riddles.txt").write_text("What is cold? -> The fridge\n")
    return tmp_path / "riddles.txt"


def test_each_format_brings_its_authors_rules_and_keeps_them_in_our_format(official, tmp_path):
    questions = read_questions(official)
    wide = {"camera.hfov_degrees": 120, "camera.tilt_degrees": -30}
    for file, name, scale, protocol in [
        (official, "express-bench", "express-bench", {}),
        (write_hm_eqa(tmp_path / "hm", questions), "hm-eqa", "express-bench", wide | {"max_move": 3}),
        (write_a_eqa(tmp_path / "a", questions), "a-eqa", "openeqa", wide | {"steps": 50}),
    ]:
        write_questions(tmp_path / "copy.json", read_questions(file))
        for found, benchmark in map(read_question_set, (file, tmp_path / "copy.json")):
            assert (benchmark.name, rules_of(found[0]).scale) == (name, scale)
            assert protocol.items() <= benchmark.protocol.items()


def test_hm_eqas_padding_is_shown_unless_it_is_set_to_be_dropped(official, tmp_path):
    file = write_hm_eqa(tmp_path, read_questions(official))
    assert task_of(read_questions(file)[0]).choices[2:] == (PADDING, PADDING)
    (question,) = read_question_set(file, settings={"padding": "dropped"}).questions
    assert task_of(question).choices == question.choices[:2]


def test_a_file_can_be_put_under_another_benchmarks_rules(official):
    assert rules_of(read_question_set(official, "a-eqa").questions[0]).metrics == ("llm_match", "efficiency")
    with pytest.raises(EqaError, match="hm-eqa is multiple choice"):
        read_question_set(official, "hm-eqa")


@pytest.mark.parametrize("spec", [RIDDLES, Riddles])
def test_a_users_format_has_its_own_presentation_and_rules(riddles, spec):
    (question,), benchmark = read_question_set(riddles, spec, {"preface": "Guess: "})
    assert task_of(question) == Task("Guess: What is cold?")
    assert (question.benchmark, rules_of(question).scale, benchmark.record.version) == (
        RIDDLES,
        "openeqa",
        "2",
    )


def test_an_installed_format_is_recognised_unasked_despite_a_broken_one(riddles, monkeypatch):
    group = "express_eqa.benchmarks"
    points = [metadata.EntryPoint(*each, group) for each in [("broken", "no_such:X"), ("riddles", RIDDLES)]]
    monkeypatch.setattr(metadata, "entry_points", lambda group: points)
    assert read_questions(riddles)[0].benchmark == "riddles"


def test_a_bad_benchmark_gets_one_message(riddles, official):
    class Numbers:
        def read(self, file):
            return [1]

    class OffScale(Numbers):
        scale = "ten"

    for file, spec, settings, cause in [
        (riddles, None, None, "neither JSON nor a table"),
        (official, "hmeqa", None, "Did you mean 'hm-eqa'"),
        (official, None, {"padding": "shown"}, "Unknown setting 'benchmark.padding'"),
        (official, RIDDLES, None, r"cannot read .*official\.json: ValueError"),
        (official, Numbers, None, "must read Questions"),
        (official, OffScale, None, "scale of the benchmark .*'openeqa'"),
    ]:
        with pytest.raises(EqaError, match=cause):
            read_question_set(file, spec, settings)
