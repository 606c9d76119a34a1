import os
import subprocess
import sys

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_questions
from express_eqa.runs.config import load_settings
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.web.outcomes import outcome_of
from express_eqa.workflows.compare import compare
from express_eqa.workflows.exchange import import_results
from express_eqa.workflows.export import export
from express_eqa.workflows.judges import compare_judges
from express_eqa.workflows.score import score
from tests.support.metrics import Lenient
from tests.support.question_files import write_a_eqa, write_hm_eqa, write_json
from tests.support.result_files import fine_eqa, logged, write_3d_mem, write_lines, write_pickle
from tests.support.run_agents import SMALL, write_dataset
from tests.support.scored_runs import write_run

LENIENT = "tests.support.metrics:Lenient"
JUDGED = load_settings(overrides=SMALL | {"judge": LENIENT, "grounding": "evidence"})


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data")).parent


@pytest.fixture
def open_eqa(tmp_path):
    """Imports answers to four questions that have no poses."""
    asked = {"question": "What is it?", "answer": "A sofa", "category": "object", "episode_history": "h/1"}
    dataset = write_json(tmp_path / "set.json", [asked | {"question_id": key} for key in "abcd"])

    def bring_in(name, marks, answers=("Sofa", "Red.", "A couch", None)):
        listed = [{"question_id": key, "answer": text} for key, text in zip("abcd", answers, strict=True)]
        file = write_json(tmp_path / f"{name}.json", listed)
        marks = write_json(tmp_path / f"{name}-metrics.json", marks)
        return import_results(file, dataset=dataset, marks=marks, out=tmp_path / name)

    return bring_in


def test_given_marks_are_clipped_and_are_the_runs_judge(open_eqa):
    result = open_eqa("theirs", {"a": 5, "b": -1, "c": 4.0, "d": 0})
    assert (result.scores.llm_match, result.scores.judge.name, result.scores.C) == (43.75, "given", None)
    assert score(result.path).llm_match == 43.75
    assert score(result.path, Lenient).llm_match == 75
    assert score(result.path, "given").llm_match == 43.75
    assert export(result.path, "openeqa")[:2] == [
        {"question_id": "a", "answer": "Sofa"},
        {"question_id": "b", "answer": "Red."},
    ]


def test_given_marks_can_be_compared_and_set_against_a_judge(open_eqa):
    first = open_eqa("first", {"a": 5, "b": 1, "c": 2, "d": 1}).path
    second = open_eqa("second", {"a": 5, "b": 5, "c": 2, "d": 1}).path
    assert compare([first, second]).differences[0].metrics["llm_match"].mean == 25
    assert [each.llm_match for each in compare_judges(first, ["given", LENIENT]).scores] == [31.25, 75]


def test_a_missing_mark_is_unjudged_and_a_wrong_file_of_marks_makes_no_run(open_eqa, tmp_path):
    scores = open_eqa("gap", {"a": 5, "b": "no idea", "d": 1}).scores
    assert (scores.llm_match, scores.unjudged) == (50, 2)
    for marks, cause in [({"z": 5}, "no question with the id 'z'"), ({"a": 0.73}, "no readable mark")]:
        with pytest.raises(EqaError, match=cause):
            open_eqa("bad", marks)
    assert not (tmp_path / "bad").exists()


def test_fine_eqas_own_replies_give_its_own_figures_without_scenes(data, tmp_path):
    questions = read_questions(data)
    replies = ["Your mark: 1, 5", "0.5/1, 2/5", "0, 5", "1/1, 4/5"]
    records = [fine_eqa(place, questions[place], EAC=reply) for place, reply in enumerate(replies)]
    file = write_pickle(tmp_path / "results.pkl", records)
    scores = import_results(file, dataset=data, out=tmp_path / "run").scores
    assert (scores.C, scores.C_star, scores.E_path, scores.d_T) == (50, 80, 25, 1.5)
    again = score(tmp_path / "run", Lenient)
    assert (again.C, again.C_star, again.E_path, again.unjudged) == (None, 100, None, 0)
    assert "C needs a last frame, from a final pose and --scenes" in again.notes[-1]


def test_with_scenes_the_last_view_is_judged_and_earlier_ones_stay_unknown(data, tmp_path):
    questions = read_questions(data)
    records = [fine_eqa(0, questions[0]), fine_eqa(1, questions[1], (1, 0.2, 1), 1.5, gen_answer="Red.")]
    file = write_pickle(tmp_path / "results.pkl", records)
    result = import_results(file, dataset=data, scenes=data, out=tmp_path / "run", settings=JUDGED)
    facing, away = ScoredRun(RunFolder(result.path)).episodes
    assert (facing.grounding, away.grounding) == (1, 0)
    assert away.summary.final_distance > facing.summary.final_distance + 3
    assert outcome_of(away) != "never-saw"


def test_3d_mems_unsuccessful_episodes_earn_no_efficiency(data, tmp_path):
    questions = read_questions(data)[:3]
    dataset = write_a_eqa(tmp_path / "set", questions)
    lengths = {"id-0": 2 * questions[0].geodesic_distance}
    write_3d_mem(tmp_path / "out", "_0.0_1.0", {"id-0": "Yes", "id-1": "Yes"}, lengths)
    result = import_results(tmp_path / "out", dataset=dataset, out=tmp_path / "run", settings=JUDGED)
    assert (result.scores.llm_match, result.scores.efficiency) == (100, 25)
    assert "It answers 2 of the set's 3 questions" in " ".join(result.scores.notes)
    lines = write_lines(tmp_path / "lines.jsonl", export(result.path))
    assert (
        import_results(lines, dataset=dataset, out=tmp_path / "again", settings=JUDGED).scores.efficiency
        == 25
    )


def test_memory_eqa_gets_hm_eqas_metrics(data, tmp_path):
    dataset = write_hm_eqa(tmp_path / "set", read_questions(data)[:2])
    records = [
        logged(question, {"question_ind": place, "max_steps": 4 + 4 * place}, {"smx_vlm_pred": "A"})
        for place, question in enumerate(read_questions(dataset))
    ]
    file = write_json(tmp_path / "results.json", records)
    scores = import_results(file, dataset=dataset, out=tmp_path / "run").scores
    assert (scores.accuracy, scores.normalised_steps) == (50, 0.375)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_export_to_a_full_disk_says_so(tmp_path):
    write_run(tmp_path, [{}])
    with open("/dev/full", "w") as full:  # noqa: PTH123
        command = [sys.executable, "-m", "express_eqa", "export", tmp_path]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "Error: Cannot write the output: No space left on device. It is incomplete.\n"


def test_a_real_result_file_gives_its_published_llm_match(outside_data, tmp_path):
    dataset, folder = outside_data / "questions" / "open-eqa", outside_data / "results" / "openeqa"
    marks = folder / "blind-gpt4-predictions-metrics.json"
    scores = import_results(folder, dataset=dataset, marks=marks, out=tmp_path).scores
    assert (scores.episodes, round(scores.llm_match, 2), len(scores.by_type)) == (1123, 36.51, 7)
