import json
import math

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.reading import read_questions
from express_eqa.benchmarks.results.marks import read_marks_file
from express_eqa.benchmarks.results.reading import read_results
from tests.support.question_files import official_record, write_json, write_table
from tests.support.result_files import Quaternion, fine_eqa, logged, write_3d_mem, write_lines, write_pickle


@pytest.fixture
def questions(tmp_path):
    """Their ids, 10 to 13, are not their places."""
    records = [official_record(number, episode_id=10 + number) for number in range(4)]
    return read_questions(write_json(tmp_path / "set" / "questions.json", records))


def read(path, questions):
    return read_results(path, questions).by_id


def test_fine_eqa_counts_questions_by_place_and_turns_its_rotations(questions, tmp_path):
    stayed = {"step_0": {"pts": [1, 0, 2], "rotation": Quaternion(math.cos(0.25), 0, math.sin(0.25), 0)}}
    records = [
        fine_eqa(0, questions[0], yaw=math.pi),
        fine_eqa(2, questions[2], yaw=1.0, end_pts=[3, 0, 3], goal_dis=math.inf, EAC="0/1, 2/5"),
        fine_eqa(3, questions[3], path=stayed, cnt_step=0, path_len=0),
    ]
    found = read(write_pickle(tmp_path / "results.pkl", records), questions)
    assert [abs(result.final_pose.yaw) for result in found.values()] == pytest.approx([math.pi, 1, 0.5])
    assert [(key, r.steps, r.path_length, r.final_distance) for key, r in found.items()] == [
        ("10", 2, 10, 1.5),
        ("12", 2, 14, None),
        ("13", 1, 0, 1.5),
    ]
    assert (found["12"].final_position, found["12"].mark) == ((3, 0, 3), "0/1, 2/5")


def test_fine_eqas_folder_is_read_once_with_or_without_its_last_file(questions, tmp_path):
    records = [fine_eqa(place, question) for place, question in enumerate(questions[:3])]
    for place, record in enumerate(records):
        write_pickle(tmp_path / "out" / str(place) / "result.pkl", record)
    write_pickle(tmp_path / "out" / "results_2.pkl", records[:2])
    interrupted = read(tmp_path / "out", questions)
    whole = write_pickle(tmp_path / "out" / "results.pkl", records)
    assert len(interrupted) == 3
    assert interrupted == read(tmp_path / "out", questions) == read(whole, questions)


def test_results_numbered_within_a_part_of_the_set_are_found_by_wording(questions, tmp_path):
    assert list(read(write_pickle(tmp_path / "results.pkl", [fine_eqa(0, questions[3])]), questions)) == [
        "13"
    ]


def test_3d_mems_shards_with_their_paths_and_their_failures(questions, tmp_path):
    out = tmp_path / "out"
    first = write_3d_mem(out, "_0.0_0.5", {"10": "a"}, {"10": 2.5}, failures=["11"])
    write_3d_mem(out, "_0.5_1.0", {"12": "b", "13": None}, {"12": 4})
    assert list(read(first, questions)) == ["10", "11"]
    shards = read(out, questions)
    assert [(r.response, r.path_length, r.out_of_steps) for r in shards.values()] == [
        ("a", 2.5, False), ("", None, True), ("b", 4, False), ("", None, True),
    ]  # fmt: skip
    joined = write_3d_mem(out, "", {"10": "a", "12": "b", "13": None}, {"10": 2.5, "12": 4})
    (out / "fail_list.pkl").unlink()
    assert read(joined, questions) == read(out, questions) == shards


def test_pred_eqa_adds_a_position_and_a_distance_and_its_goals_must_be_ours(questions, tmp_path):
    answers = write_3d_mem(tmp_path / "out", "_0.0_1.0", {"10": "a"}, {"10": 2.5})
    info = {"geodesic_distance": 5, "goal_dis": 1.25, "final_position": [1, 2, 3]}
    write_json(
        answers.with_name("express_bench_info_0.0_1.0.json"),
        {"10": info | {"goal_position": [4.5, 0.2, 1.75]}},
    )
    (result,) = read(answers.parent, questions).values()
    assert (result.final_position, result.final_pose, result.final_distance) == ((1, 2, 3), None, 1.25)
    write_json(
        answers.with_name("express_bench_info_0.0_1.0.json"), {"10": info | {"goal_position": [9, 0, 9]}}
    )
    with pytest.raises(EqaError, match=r"id 10.*another question set"):
        read(answers, questions)


def test_tool_eqa_has_ids_of_its_own_and_answers_of_any_type(questions, tmp_path):
    for gpu, answer in enumerate([3, True, ["red", "blue"], None]):
        summary = {"final_answer": answer, "shorest_path": 1.5 * gpu, "react": [{"thought": "…"}]}
        record = logged(questions[gpu], {"sample_id": f"x{gpu}"}, summary, [(gpu, 0, 0)] * gpu)
        write_lines(tmp_path / "out" / f"result_{gpu}.jsonl", [record])
    write_lines(tmp_path / "out" / "result.jsonl", [{"len_steps": 3, "sigma": 1, "delta": 5}])
    found = list(read(tmp_path / "out", questions).values())
    assert [(r.response, r.path_length) for r in found] == [
        ("3", 0),
        ("Yes", 1.5),
        ("red, blue", 3),
        ("", 4.5),
    ]
    assert [r.final_pose.position for r in found[:2]] == [questions[0].start.position, (1, 0, 0)]


def test_a_question_asked_twice_in_a_scene_is_told_by_its_distance_or_else_shared_out(questions, tmp_path):
    near, far = questions[0], questions[1].model_copy(update={"question": questions[0].question})
    twins = [near, far, near.model_copy(update={"id": "copy"})]
    records = [
        logged(q, {"sample_id": f"x{q.id}", "shortest_length": q.geodesic_distance}, {"final_answer": q.id})
        for q in (far, near, twins[2])
    ]
    found = read(write_lines(tmp_path / "result_0.jsonl", records), twins)
    assert {key: result.response for key, result in found.items()} == {"11": "11", "10": "10", "copy": "copy"}


def test_memory_eqa_has_a_folder_for_each_gpu(questions, tmp_path):
    for place, predicted in enumerate(["B", ["C"], [0.1, 0.2, 0.1, 0.6]]):
        asked = f"{questions[place].question}\nA. Yes\nB. No"
        meta = {"question_ind": place, "question": asked, "max_steps": 8}
        record = logged(
            questions[place], meta, {"smx_vlm_pred": predicted, "is_success": True, "path_length": 3}
        )
        write_json(tmp_path / "out" / f"exp_gpu{place}" / "results.json", [record])
    write_json(tmp_path / "out" / "exp_gpu2" / "results_2_1.json", [record])
    found = list(read(tmp_path / "out", questions).values())
    assert [result.response for result in found] == ["B", "C", "D"]
    assert (found[0].steps, found[0].budget, found[0].path_length) == (2, 8, 3)
    assert (found[0].final_pose.position, found[0].final_pose.yaw) == ((2, 0.2, 2), pytest.approx(0.5))


@pytest.mark.parametrize("header", [("id", "response"), ("Question ID", "Answer")])
def test_a_spreadsheets_ids_are_whole_numbers(questions, tmp_path, header):
    table = write_table(tmp_path / "mine.csv", [header, ("10.0", "Yes"), ("11,00", "")], delimiter=";")
    assert {key: r.response for key, r in read(table, questions).items()} == {"10": "Yes", "11": ""}
    marks = write_table(tmp_path / "marks.csv", [(header[0], "Score"), ("10.0", "4.0")])
    assert read_marks_file(marks, questions) == {"10": "4.0"}


ANSWER = {"question_id": "10", "answer": "a"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.json": [ANSWER | {"question_id": "99"}]}, "no question with the id '99'.*another question set"),
        ({"a.json": [ANSWER | {"question": "Why?"}]}, "it answers 'Why\\?', but question '10'"),
        ({"a.json": [ANSWER, ANSWER]}, "record 2: duplicate id"),
        ({"a.json": [ANSWER | {"prediction": "b"}]}, "both answer and prediction"),
        (
            {"a.json": [ANSWER], "b.json": [ANSWER | {"answer": "b"}]},
            r"also in .*a\.json.* with another result",
        ),
        ({"a.json": [ANSWER], "b.json": [{"id": 11, "response": ""}]}, "different layouts"),
        ({"a_0.json": [ANSWER], "a_1.json": '[{"question_id": "11", "ans'}, r"a_1\.json.*cut short"),
        ({"a.json": [{"question_ind": 0, "gen_answer": "", "question": "Why?"}]}, "another question set"),
        ({"a.json": {"10": 5}}, "holds no file of results"),
    ],
)
def test_a_fault_is_named(questions, tmp_path, files, cause):
    (tmp_path / "out").mkdir()
    for name, content in files.items():
        (tmp_path / "out" / name).write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(EqaError, match=cause):
        read(tmp_path / "out", questions)
