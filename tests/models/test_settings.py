import sys

import pytest
from pydantic import ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.models.settings import ModelSettings


def test_a_role_falls_back_on_the_shared_settings():
    settings = ModelSettings(chat="openai:llava:7b", base_url="http://127.0.0.1:1/v1/", judge="hf:some/model")
    answer = settings.endpoint("answer")
    assert (answer.name, answer.settings.url, answer.is_local) == ("llava:7b", "http://127.0.0.1:1/v1", False)
    assert settings.endpoint("judge").is_local
    assert ModelSettings.model_validate_json(settings.model_dump_json()) == settings
    assert settings.endpoint("planner") == answer


def test_the_identity_holds_only_what_affects_results():
    settings = ModelSettings(chat="openai:a", judge="openai:b", precision="float32", timeout=3, cache=False)
    assert settings.identity(["answer"]) == {"answer": "openai:a"}
    assert settings.identity(["embedding"]) == {"embedding": settings.embedding, "precision": "float32"}


def test_the_identity_names_a_concrete_precision():
    pytest.importorskip("torch")
    assert ModelSettings().identity(["answer"])["precision"] in ("float32", "bfloat16", "int8")


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"chat": "gpt-4o-mini"}, "openai:MODEL"),
        ({"judge": "openai:"}, "openai:MODEL"),
        ({"base_url": "127.0.0.1:8000"}, "looks like http"),
        ({"base_url": "http://me:secret@127.0.0.1/v1"}, "no password"),
        ({"judge": {"key_variable": "sk-secret"}}, "name of the environment variable"),
    ],
)
def test_a_mistake_gets_advice_and_no_secret_is_repeated(settings, advice):
    with pytest.raises(ValidationError, match=advice) as raised:
        ModelSettings(**settings)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("offered", "precision"), [(["bfloat16"] * 2, "bfloat16"), (["int8", "bfloat16"], "float32")]
)
def test_precision_follows_the_workers_and_the_driver_needs_no_torch(offered, precision, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert ModelSettings().resolved(["answer"], offered).identity(["answer"])["precision"] == precision


def test_a_role_of_ones_own_takes_a_model_and_leaves_the_rest():
    settings = ModelSettings(timeout=3, stop="openai:a").with_model("planner", "openai:x")
    assert [settings.endpoint(role).model for role in ("planner", "stop")] == ["openai:x", "openai:a"]
    assert settings.endpoint("planner").settings.timeout == 3
    with pytest.raises(EqaError, match="PROVIDER:MODEL"):
        settings.with_model("judge", "gpt-4o")


def test_a_missing_extra_names_the_roles_that_need_it_and_the_way_round(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(
        EqaError, match=r"(?s)role 'embedding'.*express-eqa\[local\].*--perception vlm"
    ) as raised:
        ModelSettings(chat="openai:x").resolved(["answer", "embedding"])
    assert "'answer'" not in str(raised.value)
