import json
import os

from typer.testing import CliRunner

from express_eqa.cli.app import build_app
from express_eqa.models.cache import CallCache, call_key, calls_folder
from tests.support.fake_server import FakeServer, hub_for

FRAME = bytes(50_000)


def test_past_the_limit_unused_frames_go_first_and_replies_stay(tmp_path):
    cache, keys = CallCache(tmp_path, limit=600_000), [call_key(number) for number in range(40)]
    cache.put(call_key("reply"), b"paid for")
    for number, key in enumerate(keys):
        cache.put(key, FRAME)
        for entry in cache.entries():
            os.utime(entry.path, (0, entry.used - 10))
        assert cache.get(keys[0]), number
        assert sum(entry.size for entry in cache.entries()) <= 600_000
    assert cache.get(call_key("reply")) == b"paid for"
    assert [bool(cache.get(key)) for key in keys[1:]] == [False] * 30 + [True] * 9


def test_the_limit_is_a_setting(cache):
    with FakeServer() as server:
        model = hub_for(server, cache=True, cache_limit=20_000e-9).chat("answer")
        for prompt in "abcdefgh":
            model.generate(prompt)
    assert len(CallCache(calls_folder()).entries()) == 4


def test_the_command_shows_and_clears_only_the_calls(cache):
    def eqa_cache(*words):
        return CliRunner().invoke(build_app(), ["cache", *words]).output

    for key, content in (("frame", FRAME), ("reply", b"No.")):
        CallCache(calls_folder()).put(call_key(key), content)
    (cache / "navmesh.npz").touch()
    assert "2 entries, 0.1 MB" in eqa_cache()
    eqa_cache("clear", "--frames")
    assert json.loads(eqa_cache("show", "--json")) == {
        "folder": str(cache / "calls"),
        "entries": 1,
        "bytes": 4096,
    }
    assert "Removed 1" in eqa_cache("clear")
    assert json.loads(eqa_cache("--json"))["entries"] == 0 and (cache / "navmesh.npz").exists()


def test_a_cache_that_cannot_be_written_is_reported_before_the_first_call(cache, caplog):
    cache.write_text("A file is in the way.")
    with FakeServer() as server:
        hub_for(server, cache=True).check(["answer"])
    assert caplog.text.count("cache cannot be written") == 1
