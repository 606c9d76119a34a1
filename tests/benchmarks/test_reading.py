import json
import math
from collections import Counter

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.benchmarks import tables
from express_eqa.benchmarks.reading import read_questions
from tests.support.question_files import (
    PADDING,
    official_record,
    write_a_eqa,
    write_hm_eqa,
    write_json,
    write_table,
)

RECORDS = [official_record(0), official_record(1, question="沙发是什么颜色？", answer="Ça, c'est bleu")]  # noqa: RUF001
OPEN_EQA = {"question_id": "q", "question": "a", "answer": "b", "category": "c", "episode_history": "d"}
STEP = {"action": "turn_left", "position": [0, 0, 0], "rotation": [1, 0, 0, 0]}


@pytest.fixture
def clean(tmp_path):
    return read_questions(write_json(tmp_path / "clean" / "questions.json", RECORDS))


def test_official_fields_keep_their_meaning(clean):
    first = clean[0]
    assert (first.id, first.trajectory_id, first.type, first.geodesic_distance) == ("0", "0", "state", 5.0)
    assert first.start == Pose((1.5, 0.2, -2.25))
    assert abs(first.goal.yaw) == pytest.approx(math.pi)  # (w, x, y, z) = (0, 0, 1, 0)


def _renamed(rename):
    return json.dumps(
        [{rename(name): value for name, value in record.items()} for record in RECORDS]
    ).encode()


def _as_strings(value):
    return [str(item) for item in value] if isinstance(value, list) else str(value)


PRED_EQA = {"episode_id": "question_id", "scene_id": "episode_history", "type": "category"}
TEXT = json.dumps(RECORDS, ensure_ascii=False, indent=1)
SAVED = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 without bom": TEXT.encode("utf-16-be"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)).encode(),
    "wrapped": json.dumps({"name": "mine", "episodes": RECORDS}).encode(),
    "title case": _renamed(lambda name: f" {name.replace('_', ' ').title()}"),
    "pred-eqa": _renamed(lambda name: PRED_EQA.get(name, name.removeprefix("start_"))),
    "strings": json.dumps(
        [{name: _as_strings(value) for name, value in r.items()} for r in RECORDS]
    ).encode(),
    "backslashes": TEXT.replace("hm3d/val/", "hm3d\\\\val\\\\").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them_read_alike(form, clean, tmp_path):
    path = tmp_path / "my questions.txt"
    path.write_bytes(SAVED[form])
    assert read_questions(path) == clean


def test_a_table_of_official_records_reads_alike(clean, tmp_path):
    rows = [list(RECORDS[0]), *(record.values() for record in RECORDS)]
    assert read_questions(write_table(tmp_path / "set.csv", rows)) == clean


def test_a_folder_stands_for_its_question_file(clean, tmp_path):
    assert read_questions(tmp_path / "clean") == clean


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"start_position": [0, math.nan, 0]}, "start_position holds nan"),
        ({"start_position": [0, 1]}, "start_position must be 3 numbers"),
        ({"start_position": [0, True, 1]}, "not a finite number"),
        ({"start_position": [1e30, 0, 0]}, "the limit is"),
        ({"goal_rotation": [0, 0, 0, 0]}, "goal_rotation.*all zeros"),
        ({"goal_position": None}, "goal_position is missing"),
        ({"geodesic_distance": -1}, "cannot be negative"),
        ({"episode_id": 0}, "duplicate id: record 1"),
        ({"question": " "}, "question is missing"),
        ({"question": "x" * 10_001}, "the limit is 10,000"),
        ({"answer": ["a"]}, "answer must be text"),
        ({"Answer": "another"}, "given twice"),
        ({"scene_id": "../../private"}, "inside the data folder"),
        ({"scene_id": "/scenes"}, "inside the data folder"),
        ({"episode_path": "C:\\episodes"}, "inside the data folder"),
        ({"actions": {"step_0": STEP | {"action": "jump"}}}, "Choose from: move_forward"),
        ({"evidence": [{"name": "lamp", "min": [1, 1, 1], "max": [0, 0, 0]}]}, "min above its max"),
    ],
)
def test_a_bad_record_is_named_with_its_cause(changes, cause, tmp_path):
    path = write_json(tmp_path / "bad.json", [official_record(0), official_record(1, **changes)])
    with pytest.raises(EqaError, match=rf"bad\.json, record 2.*{cause}"):
        read_questions(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"[]", "holds no questions"),
        (TEXT.encode()[:300], "cut short"),
        (b"[" * 200_000, "nested too deeply"),
        (b'[{"question": "a", "question": "b"}]', "given twice"),
        ("question,answer,scene\ncaf\xe9,b,c".encode("cp1252"), "UTF-8"),
        (b"hello", "neither JSON nor a table"),
        (b'[{"question": "a"}]', "no known question format"),
        (json.dumps([OPEN_EQA]).encode(), "OpenEQA, which has no start poses"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(EqaError, match=rf"bad\.json.*{cause}"):
        read_questions(tmp_path / "bad.json")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(tables.MAX_FILE_BYTES + 1)
    with pytest.raises(EqaError, match="the limit is 500 MB"):
        read_questions(tmp_path / "huge.json")


@pytest.mark.parametrize(
    ("start", "item", "limit"),
    [
        ("[", "{},", "MAX_BRACKETS"),
        ("[", "0,", "MAX_SEPARATORS"),
        ("[", "{},", "MAX_RECORDS"),
        ("", "a\n", "MAX_RECORDS"),
    ],
)
def test_a_great_many_tiny_values_are_refused_by_their_number(tmp_path, monkeypatch, start, item, limit):
    monkeypatch.setattr(tables, limit, 100)
    (tmp_path / "many.json").write_text(start + item * 1000 + "0]")
    with pytest.raises(EqaError, match=r"many\.json has 1,00\d \w+, and the limit is"):
        read_questions(tmp_path / "many.json")


def test_sixty_megabytes_of_empty_objects_are_refused_before_they_are_built(tmp_path):
    (tmp_path / "many.json").write_bytes(b"[" + b"{}," * 20_000_000 + b"{}]")
    with pytest.raises(EqaError, match="20,000,002 brackets"):
        read_questions(tmp_path / "many.json")


def test_a_spreadsheets_ids_lose_their_decimals(clean, tmp_path):
    floats = [
        record | {"episode_id": float(record["episode_id"]), "trajectory_id": "0,00"} for record in RECORDS
    ]
    rows = [list(RECORDS[0]), *(record.values() for record in floats)]
    assert read_questions(write_table(tmp_path / "set.csv", rows)) == clean


def test_questions_with_no_single_view_may_stand_among_others(tmp_path):
    several = {"evidence": [{"min": [0, 0, 0], "max": [1, 1, 1]}]}
    several |= dict.fromkeys(["goal_position", "goal_rotation", "geodesic_distance"])
    questions = read_questions(
        write_json(tmp_path / "q.json", [official_record(0), official_record(1, **several)])
    )
    assert [question.goal is None for question in questions] == [False, True]


def test_actions_follow_their_numbers_not_the_order_of_keys(tmp_path):
    actions = {f"step_{n}": STEP | {"position": [n, 0, 0]} for n in sorted(range(12), key=str)}
    (question,) = read_questions(write_json(tmp_path / "q.json", official_record(actions=actions)))
    assert [step.pose.position[0] for step in question.actions] == list(range(12))


def test_actions_with_gaps_are_dropped_aloud(tmp_path, caplog):
    record = official_record(actions={"step_0": STEP, "step_5": STEP})
    assert read_questions(write_json(tmp_path / "q.json", [record]))[0].actions == ()
    assert "only 2 of its 6 actions" in caplog.text


def test_hm_eqa_from_a_european_spreadsheet(tmp_path):
    poses = [
        ["Scene Floor", "init_x", "init_y", "init_z", "init_angle"],
        ["00001-Flat_0", "1,5", "0", "-2", "1,25"],
    ]
    write_table(tmp_path / "Scene_Init_Poses.csv", poses, delimiter=";")
    rows = [
        ["My questions", "", ""],
        [],
        ["Scene", "Floor", "Question", "Choices", "Answer", "Label"],
        ["00001-Flat", "0", "Où; là?", str([PADDING, "It's here", "No"]), " b", "Location"],
        [""] * 6,
    ]
    (question,) = read_questions(write_table(tmp_path / "q.csv", rows, "utf-16", delimiter=";"))
    assert (question.benchmark, question.question, question.type) == ("hm-eqa", "Où; là?", "location")
    assert (question.answer, question.choices) == ("It's here", (PADDING, "It's here", "No"))
    assert question.start == Pose.facing((1.5, 0, -2), 1.25)
    assert question.goal is None


def test_hm_eqa_names_what_it_lacks(clean, tmp_path):
    path = write_hm_eqa(tmp_path, clean)
    table = path.read_text()
    for damaged, cause in [
        (table.replace(",B,", ",E,"), "line 3: answer is 'E'"),
        (table.replace("Flat,1", "Flat,7"), "line 3: .*no start pose for 00001-Flat_7"),
        (table.replace("lamp 0", "lamp, 0"), "line 2: 8 cells under 7"),
    ]:
        path.write_text(damaged)
        with pytest.raises(EqaError, match=cause):
            read_questions(path)
    (tmp_path / "scene_init_poses.csv").unlink()
    path.write_text(table)
    with pytest.raises(EqaError, match=r"put scene_init_poses\.csv beside it"):
        read_questions(path)


def test_a_eqa_takes_its_lengths_from_beside_it(clean, tmp_path, caplog):
    path = write_a_eqa(tmp_path, clean)
    assert [(q.benchmark, q.geodesic_distance, q.goal) for q in read_questions(path)] == [
        ("a-eqa", 5, None),
        ("a-eqa", 6, None),
    ]
    write_json(tmp_path / "gt_path_length.json", {"id-0": 5})
    with pytest.raises(EqaError, match=r"gt_path_length\.json: id-1 is missing"):
        read_questions(path)
    (tmp_path / "gt_path_length.json").unlink()
    assert [q.geodesic_distance for q in read_questions(path)] == [None, None]
    assert "efficiency cannot be scored" in caplog.text


def test_the_published_sets_have_their_published_counts(outside_data):
    folder = outside_data / "questions"
    official = read_questions(folder / "express-bench.json")
    assert Counter(question.type for question in official) == {
        "state": 382, "existence": 360, "attribute": 329, "object": 326, "location": 256, "counting": 227,
        "knowledge": 164,
    }  # fmt: skip
    short_ids = [q.model_copy(update={"scene_id": q.scene_id.rpartition("/")[2]}) for q in official]
    assert read_questions(folder / "express-bench.pred-eqa.json") == short_ids
    assert read_questions(folder / "express-bench.record-0.json") == official[:1]
    assert len(read_questions(folder / "hm-eqa" / "questions.csv")) == 500
    a_eqa = read_questions(folder / "a-eqa" / "aeqa_questions-184.json")
    assert len(a_eqa) == 184
    assert all(question.geodesic_distance for question in a_eqa)
    assert sum(bool(question.extra_answers) for question in a_eqa) == 35
    with pytest.raises(EqaError, match="no start poses"):
        read_questions(folder / "open-eqa" / "open-eqa-v0.json")
