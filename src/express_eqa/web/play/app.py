"""The routes of the play page. It is sent what an agent gets: never the goal, the map or the answer."""

import base64
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import numpy as np
from fastapi import FastAPI
from pydantic import Field

from express_eqa.authoring.decisions import digest
from express_eqa.authoring.media import STOREY_METRES
from express_eqa.base.contract import Observation
from express_eqa.base.errors import EqaError
from express_eqa.base.schema import Settings
from express_eqa.benchmarks.registry import rules_of
from express_eqa.runs.packing import encode_jpeg
from express_eqa.scoring.scores import Scores
from express_eqa.web.play import controls
from express_eqa.web.play.session import Session
from express_eqa.web.server import guarded_app

_Degrees = Annotated[float, Field(ge=-180, le=180)]
_Share = Annotated[float, Field(ge=0, le=1)]


class _Action(Settings):
    seen: str
    """The `seen` of the state that the person was looking at."""


class _Turn(_Action):
    degrees: _Degrees


class _Click(_Action):
    across: _Share
    down: _Share
    degrees: _Degrees | None = None


class _Reply(_Action):
    text: str = Field(max_length=2000)


def play_app(session: Session, score: Callable[[], Scores | None]) -> FastAPI:
    """`score` is called once every question is answered. It gives None if scoring is left for later."""
    app, lock = guarded_app("play.html"), threading.Lock()

    @contextmanager
    def acting(action: _Action) -> Iterator[Observation]:
        with lock:
            observation = session.episode.observe()
            if action.seen != _moment(session):
                raise EqaError("This view was out of date, so nothing was done. Here is the present one.")
            yield observation

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        with lock:
            return _state(session)

    @app.post("/api/turn")
    def turn(action: _Turn) -> dict[str, Any]:
        with acting(action) as observation:
            degrees = action.degrees
            session.move(
                controls.discrete(degrees) if session.discrete else controls.turn(observation, degrees)
            )
            return _state(session)

    @app.post("/api/click")
    def click(action: _Click) -> dict[str, Any]:
        with acting(action) as observation:
            if session.discrete:
                raise EqaError("This protocol allows only steps and turns. Use the keys.")
            session.move(controls.click(observation, action.across, action.down, action.degrees))
            return _state(session)

    @app.post("/api/forward")
    def forward(action: _Action) -> dict[str, Any]:
        with acting(action) as observation:
            if move := controls.discrete(None) if session.discrete else controls.forward(observation):
                session.move(move)
            return _state(session) | {"blocked": move is None}

    @app.post("/api/answer")
    def answer(action: _Reply) -> dict[str, Any]:
        with acting(action):
            session.answer(action.text)
            return _state(session)

    @app.post("/api/score")
    def scores() -> dict[str, Any] | None:
        with lock:
            if not session.finished:
                raise EqaError("The score comes after the last answer.")
            return _figures(found) if (found := score()) else None

    return app


def _moment(session: Session) -> str:
    """It differs with anything that a person acts on, also after a restart on another set."""
    return digest(session.answered, session.question.scene_id, session.episode.task, session.trail)


def _state(session: Session) -> dict[str, Any]:
    progress = {"answered": session.answered, "total": session.total}
    if session.finished:
        return progress
    episode = session.episode
    observation = episode.observe()
    level = controls.level_ground(observation)
    return progress | {
        "seen": _moment(session),
        "question": episode.task.question,
        "choices": episode.task.choices,
        "view": f"data:image/jpeg;base64,{base64.b64encode(encode_jpeg(observation.rgb, 92)).decode()}",
        "level": ["".join(row) for row in np.where(level, "1", "0")],
        "stepsLeft": observation.steps_left,
        "budget": episode.budget,
        "walked": episode.path_length,
        "refused": not observation.move_succeeded,
        "grounded": rules_of(session.question).grounded,
        "discrete": session.discrete,
        "trail": [(*pose.position[::2], math.degrees(pose.yaw)) for pose in session.trail],
        "heights": [pose.position[1] - session.trail[0].position[1] for pose in session.trail],
        "storey": STOREY_METRES,
    }


def _figures(scores: Scores) -> dict[str, Any]:
    figures = [
        {"label": column.label, "value": f"{estimate.mean:.{column.decimals}f}", "meaning": column.meaning}
        for key, column in scores.columns.items()
        if column.headline and (estimate := scores.estimate(key))
    ]
    return {"figures": figures, "notes": scores.notes}
