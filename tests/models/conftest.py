import time
from types import SimpleNamespace

import pytest

from express_eqa.models.hosted import retries


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are noted and not taken."""
    noted = []
    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=noted.append, monotonic=time.monotonic))
    return noted


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EQA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
