"""From nothing to a scored run and its report."""

from dataclasses import dataclass
from pathlib import Path

from express_eqa.models.hub import ModelHub
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.settings import RunSettings
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.scoring.tables import format_scores
from express_eqa.workflows.houses import make_houses
from express_eqa.workflows.report import write_report
from express_eqa.workflows.run import run

_QUESTIONS = 7


@dataclass(frozen=True)
class DemoResult:
    text: str
    succeeded: bool


def demo(out: Path, agent: str, house: int) -> DemoResult:
    """Generate a house, have the agent answer a question of each type there, score it and report."""
    settings = RunSettings(grounding="evidence")
    # Before the house is built, so that a missing extra is reported at once.
    ModelHub(settings.models).check((*settings.resolve_agent(agent).roles(), "entailment"))
    root = out / f"house-{house}"
    if not (root / "questions.json").exists():
        make_houses(root, 1, house, _QUESTIONS)
    folder = out / f"{agent.replace(':', '-')}-in-house-{house}"
    result = run(root, scenes=root, out=folder, agent=agent, settings=settings)
    scored = ScoredRun(RunFolder(folder))
    parts = [*map(_describe, scored.episodes), format_scores(scored.scores)]
    parts.append(f"Watch each episode: {write_report([folder], folder).absolute().as_uri()}")
    return DemoResult("\n\n".join(parts), result.succeeded)


def _describe(episode: ScoredEpisode) -> str:
    summary = episode.summary
    grounding = "-" if episode.grounding is None else f"{episode.grounding:g}"
    marks = f"correctness {episode.correctness or '-'} of 5, grounding {grounding}"
    return (
        f"{episode.question.question}\n  agent:     {summary.error or summary.response}\n"
        f"  reference: {episode.question.answer}\n"
        f"  {marks}; {summary.steps} steps, {summary.path_length or 0:.1f} m"
    )
