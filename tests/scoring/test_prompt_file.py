import numpy as np
import pytest

from express_eqa.base.errors import EqaError
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.settings import ModelSettings
from express_eqa.scoring.judges.registry import ConfiguredJudge
from tests.support.fake_server import FakeServer
from tests.support.scored_runs import question

FRAME = np.zeros((8, 8, 3), np.uint8)
WITH_FIELDS = "Reply as {{mark}}.\nQ {question}\nA {answer}\nR {prediction}\n"
WITH_ROLES = "[system]:\nYou mark.\n[user]:\nGive two marks.\nCase:\n"


def judge(path, server=None):
    models = ModelSettings(base_url=server and server.url, cache=False, retries=0)
    return ConfiguredJudge("openai:m", models, judge_settings={"prompt": str(path)})


def test_fields_are_filled_once_and_further_answers_use_the_file_beside_it(tmp_path):
    (tmp_path / "p.txt").write_text(WITH_FIELDS)
    (tmp_path / "p-extra.txt").write_text("{answer} or {extra_answers}: {prediction}")
    with FakeServer(lambda _: "Your mark: 4") as server:
        made = judge(tmp_path / "p.txt", server)
        mark = made.mark(question(0, benchmark="a-eqa"), "Navy {answer}. It also has a", FRAME)
        made.mark(question(0, benchmark="a-eqa", extra_answers=("Azure",)), "Navy", None)
        with pytest.raises(ModelFailure, match="no grounding"):
            made.ground(question(0), "Navy", FRAME, 4)
    first, second = server.requests[:2]
    assert (mark.correctness, mark.grounding, first.images) == (4, None, [])
    assert first.prompt == "Reply as {mark}.\nQ What color is the sofa?\nA It is blue.\nR Navy {answer}.\n"
    assert second.prompt == "It is blue. or ['Azure']: Navy"


def test_a_prompt_with_roles_gets_the_case_and_the_frame(tmp_path):
    (tmp_path / "p.txt").write_text(WITH_ROLES)
    with FakeServer(lambda _: "0.5/1, 2/5") as server:
        mark = judge(tmp_path / "p.txt", server).mark(question(0), "Red. Or", FRAME)
    (request,) = server.requests
    assert (mark.grounding, mark.correctness, len(request.images)) == (0.5, 2, 1)
    assert request.body["messages"][0] == {"role": "system", "content": "You mark.\n"}
    assert request.prompt == (
        "Give two marks.\nCase:\nQuestion: What color is the sofa?\nAnswer: It is blue.\nResponse: Red. Or\n"
        "Your mark: "
    )


def test_marks_belong_to_the_text_and_not_to_the_file(tmp_path):
    (tmp_path / "a.txt").write_text(WITH_ROLES)
    (tmp_path / "b.txt").write_text(WITH_ROLES, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "c.txt").write_text(WITH_ROLES + "Be strict.\n")
    first, same, edited = (judge(tmp_path / f"{name}.txt").identity for name in "abc")
    assert first == same != edited != ConfiguredJudge("openai:m").identity


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        (b" \n", "no prompt"),
        (WITH_FIELDS.encode("utf-16"), "UTF-8"),
        (b"{answer} {reply}", r"\{reply\}.*prediction"),
        (b"{question} {answer}", r"lacks the field \{prediction\}"),
        (b"x" * 100_001, "too long"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    if content:
        (tmp_path / "p.txt").write_bytes(content)
    with pytest.raises(EqaError, match=message):
        judge(tmp_path / "p.txt")
