"""Questions about one scene."""

import io
import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from express_eqa.agents.answering import ANSWER_VIEW
from express_eqa.base.contract import Agent
from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Pose, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.env.decisions import storable
from express_eqa.models.hub import ModelHub
from express_eqa.runs.episode import RecordedEpisode
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import describe_run, with_models
from express_eqa.runs.lock import locked
from express_eqa.runs.loop import begin_episode, episode_generator, play, start_agent
from express_eqa.runs.packing import read_rgb
from express_eqa.runs.settings import RunSettings
from express_eqa.web.route_picture import route_picture
from express_eqa.workflows.report import write_report
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start, reach_warning

_log = logging.getLogger(__name__)

_FOUND = 0.5


@dataclass(frozen=True)
class AskResult:
    answer: str
    found: bool
    """False when the agent never got a convincing view of the subject, so that the answer is a guess."""
    confidence: float | None
    out_of_steps: bool
    steps: int
    path_length: float
    view: Path
    route: Path
    report: Path

    def to_text(self) -> str:
        why = "ran out of steps" if self.out_of_steps else "searched"
        steps = f"{self.steps} step{'s' * (self.steps != 1)}"
        doubt = "" if self.found else f"I {why} without a clear sight of the subject. My best guess:\n"
        return (
            f"{doubt}{self.answer}\n\n{steps}, {self.path_length:.1f} m\n"
            f"View:   {self.view}\nRoute:  {self.route}\nReport: {self.report}"
        )


def ask(
    scene: str | Path,
    question: str,
    *,
    out: str | Path | None = None,
    agent: object = "scout",
    settings: RunSettings | None = None,
    start: Sequence[float] | None = None,
    up: str | None = None,
    units: str | None = None,
) -> AskResult:
    """Explore a mesh file or a scene's folder, and answer. The arguments are those of `eqa ask`."""
    check_question(question)
    return Visit(scene, out=out, agent=agent, settings=settings, start=start, up=up, units=units).ask(
        question
    )


def check_question(question: str) -> None:
    if not question.strip():
        raise EqaError('The question is empty. Ask something like "Did I leave the oven open?"')


class Visit:
    """Several questions in one scene. Each starts where the last ended, and all go into one run folder.

    An agent with a method `follow_up(task, rng)` gets that call for each later question, and so keeps what
    it has seen. Any other is made anew.
    """

    def __init__(
        self,
        scene: str | Path,
        *,
        out: str | Path | None = None,
        agent: object = "scout",
        settings: RunSettings | None = None,
        start: Sequence[float] | None = None,
        up: str | None = None,
        units: str | None = None,
    ) -> None:
        self._settings = settings = settings or RunSettings()
        self._spec = spec = settings.resolve_agent(agent)
        if spec.privileged:
            raise EqaError(f"The {spec.name} baseline needs a known goal, which only a question set has.")
        self.folder = _unused_folder(out)
        self._scene = Path(scene).name
        self._simulator = Simulator.open(scene, up, units, settings=settings.scene)
        self._start = _start(self._simulator, start, settings.seed)
        if warning := reach_warning(self._simulator, self._start.position):
            _log.warning("%s", warning)
        self._hub = ModelHub(settings.models)
        self._hub.check(spec.roles())
        self._manifest = with_models(describe_run(spec, settings), self._hub, spec.roles())
        self._asked: list[Question] = []
        self._episode: RecordedEpisode | None = None
        self._agent: Agent | None = None

    def ask(self, question: str) -> AskResult:
        check_question(question)
        number = str(len(self._asked))
        record = Question(
            id=number,
            scene_id=self._scene,
            trajectory_id=number,
            type="asked",
            question=storable(question.strip()),
            answer="",
            start=self._episode.pose if self._episode else self._start,
        )
        episode = begin_episode(self._simulator, record, self._spec, self._settings, self._episode)
        packed = play(episode, lambda: self._ready_agent(episode, number), self._hub)
        self._episode = episode
        self._asked.append(record)
        with locked(self.folder):
            run = RunFolder.create(self.folder, self._manifest, self._asked)
            run.write(packed)
        summary, report = packed.summary, write_report([self.folder], self.folder)
        if summary.failed:
            self._agent = None
            raise EqaError(f"The agent failed: {summary.error}. Its steps are in {report}.")
        out_of_steps, suffix = summary.ending == "out_of_steps", f"-{len(self._asked)}" * (number != "0")
        return AskResult(
            answer=summary.response,
            found=not out_of_steps if summary.confidence is None else summary.confidence >= _FOUND,
            confidence=summary.confidence,
            out_of_steps=out_of_steps,
            steps=summary.steps or 0,
            path_length=summary.path_length or 0.0,
            view=_save(self.folder / f"view{suffix}.png", _answer_view(run, number)),
            route=_save(self.folder / f"route{suffix}.png", route_picture(run, number)),
            report=report,
        )

    def _ready_agent(self, episode: RecordedEpisode, question_id: str) -> Agent:
        seed = self._settings.seed
        if self._agent is not None and (follow_up := getattr(self._agent, "follow_up", None)):
            follow_up(episode.task, episode_generator(seed, question_id))
        else:
            self._agent = start_agent(episode, self._spec, self._hub, seed, question_id)
        return self._agent


def _answer_view(run: RunFolder, question_id: str) -> Rgb:
    """The remembered view that the answer rests on, or else the last one."""
    name = run.steps(question_id).steps[-1].pictures.get(ANSWER_VIEW)
    path = run.picture_path(question_id, name) if name else None
    return read_rgb(path) if path else run.last_rgb(question_id)


def _unused_folder(out: str | Path | None) -> Path:
    if out is None:
        numbered = (Path("runs", f"ask-{number}") for number in itertools.count(1))
        return next(folder for folder in numbered if not folder.exists())
    folder = Path(out)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EqaError(f"{folder} is in use. Give --out a new folder, or leave it out.")
    return folder


def _start(simulator: Simulator, wanted: Sequence[float] | None, seed: int) -> Pose:
    if wanted is None:
        return indoor_start(simulator, np.random.default_rng(seed))
    try:
        position = simulator.navmesh.snap(Pose.facing(wanted, 0).position)
    except ValueError as error:
        raise EqaError(f"Cannot start there: {error}.") from error
    if position is None:
        low, high = np.round(simulator.navmesh.bounds, 1).tolist()
        raise EqaError(f"There is no floor near the start {list(wanted)}. The scene spans {low} to {high}.")
    return Pose(position)


def _save(path: Path, rgb: Rgb) -> Path:
    content = io.BytesIO()
    Image.fromarray(rgb).save(content, "PNG")
    write_atomically(path, content.getvalue())
    return path
