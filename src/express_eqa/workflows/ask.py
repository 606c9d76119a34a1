"""One question about one scene."""

import io
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from express_eqa.agents.registry import resolve_agent
from express_eqa.base.errors import EqaError
from express_eqa.base.files import write_atomically
from express_eqa.base.geometry import Pose, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.models.hub import ModelHub
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.identity import describe_run
from express_eqa.runs.lock import locked
from express_eqa.runs.loop import run_episode
from express_eqa.runs.settings import RunSettings
from express_eqa.web.route_picture import route_picture
from express_eqa.workflows.report import write_report
from express_eqa.world.simulator import Simulator
from express_eqa.world.starting import indoor_start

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
        doubt = "" if self.found else f"I {why} without a clear sight of the subject. My best guess:\n"
        return (
            f"{doubt}{self.answer}\n\n{self.steps} steps, {self.path_length:.1f} m\n"
            f"View:   {self.view}\nRoute:  {self.route}\nReport: {self.report}"
        )


def ask(
    scene: str | Path,
    question: str,
    *,
    out: str | Path | None = None,
    agent: str = "scout",
    settings: RunSettings | None = None,
    start: Sequence[float] | None = None,
    up: str | None = None,
    units: str | None = None,
) -> AskResult:
    """Explore a mesh file or a scene's folder, and answer. The arguments are those of `eqa ask`."""
    spec, settings = resolve_agent(agent), settings or RunSettings()
    if not question.strip():
        raise EqaError('The question is empty. Ask something like "Did I leave the oven open?"')
    if spec.privileged:
        raise EqaError(f"The {agent} baseline needs a known goal, which only a question set has.")
    folder = _unused_folder(out)
    simulator = Simulator.open(scene, up, units)
    record = Question(
        id="0",
        scene_id=Path(scene).name,
        trajectory_id="0",
        type="asked",
        question=question.strip(),
        answer="",
        start=_start(simulator, start, settings.seed),
    )
    hub = ModelHub(settings.models)
    hub.check(spec.roles(settings.agent))
    episode = run_episode(simulator, record, spec, hub, settings)
    with locked(folder):
        run = RunFolder.create(folder, describe_run(spec, settings), [record])
        run.write(episode)
    summary = episode.summary
    report = write_report([folder], folder)
    if summary.failed:
        raise EqaError(f"The agent failed: {summary.error}. Its steps are in {report}.")
    out_of_steps = summary.ending == "out_of_steps"
    return AskResult(
        answer=summary.response,
        found=not out_of_steps if summary.confidence is None else summary.confidence >= _FOUND,
        confidence=summary.confidence,
        out_of_steps=out_of_steps,
        steps=summary.steps or 0,
        path_length=summary.path_length or 0.0,
        view=_save(folder / "view.png", run.last_rgb(record.id)),
        route=_save(folder / "route.png", route_picture(run, record.id)),
        report=report,
    )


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
