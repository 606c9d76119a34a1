import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
import uvicorn

from express_eqa.runs.folder import RunFolder
from express_eqa.web.server import listen
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator
from tests.support.replays import write_walks
from tests.support.scenes import write_flat

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    root = tmp_path_factory.mktemp("scenes")
    write_flat(root)
    return root


@pytest.fixture(scope="session")
def flat(scenes):
    return Simulator.open(locate_scene(scenes, "00001-Flat"))


@pytest.fixture(scope="session")
def walks(flat, tmp_path_factory) -> RunFolder:
    return write_walks(tmp_path_factory.mktemp("runs") / "walks", flat)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("the browser tests need `chromium` on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a console error, a request to the outside or markup that took effect."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        problems, own = [], re.compile(r"file:|data:|blob:|http://127\.0\.0\.1:")
        context.on("console", lambda message: message.type == "error" and problems.append(message.text))
        context.on("weberror", lambda failure: problems.append(str(failure.error)))
        context.on("request", lambda request: own.match(request.url) or problems.append(request.url))
        tab = context.new_page()
        yield tab
        assert tab.locator("marquee").count() == 0
        # The browser logs each refusal.
        assert [problem for problem in problems if "400 (Bad Request)" not in problem] == []


@pytest.fixture
def fits():
    """Whether each of these is wholly on a phone's screen, on a page that does not scroll sideways."""

    def check(page, *selectors):
        page.set_viewport_size({"width": 390, "height": 844})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        for selector in selectors:
            shown = page.locator(selector).evaluate_all(
                """all => all.filter(each => each.checkVisibility()).map(each => {
                    each.scrollIntoView({block: "center", inline: "nearest"});
                    const {left, right, top, bottom} = each.getBoundingClientRect();
                    const middle = (top + bottom) / 2;
                    const ends = [left + 3, right - 3].map(x => document.elementFromPoint(x, middle));
                    const slid = [...document.querySelectorAll(".scroll, nav")].some(box => box.scrollLeft);
                    return !slid && ends.every(hit => hit && (each.contains(hit) || hit.contains(each)));
                })"""
            )
            assert shown and all(shown), selector

    return check


@pytest.fixture(scope="module")
def hosted():
    """Serve an app from this process, and give its address. A second one is a restart."""
    apps = []

    async def latest(scope, receive, send):
        await apps[-1](scope, receive, send)

    with listen(0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        config = uvicorn.Config(latest, log_config=None, ws="none", lifespan="off", interface="asgi3")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield lambda app: apps.append(app) or address
        server.should_exit = True
        thread.join()


@pytest.fixture
def serving():
    """Start a command that serves a page, and stop it with Ctrl+C. It has `.address`, and then `.output`."""

    @contextmanager
    def serve(*arguments):
        command = [sys.executable, "-m", "express_eqa", *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=_heed_ctrl_c) as process:
            try:
                process.address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
                yield process
            finally:
                process.send_signal(signal.SIGINT)
                process.output = process.communicate(timeout=60)[0]
        assert process.returncode == 0

    return serve


def _heed_ctrl_c():
    # A shell's background jobs inherit an order to ignore it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
