"""Test a judge: against cases whose marks are known, and against another judge on a run."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast, get_args

from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import Scale
from express_eqa.benchmarks.reading import questions_file, read_questions
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.settings import ModelSettings
from express_eqa.runs.folder import RunFolder
from express_eqa.scoring.audit import frames, marked
from express_eqa.scoring.audit.agreement import Agreement, Pair, measure
from express_eqa.scoring.audit.cases import Case, cases_by_scene
from express_eqa.scoring.judges.marks import RIGHT, JudgeIdentity, Mark
from express_eqa.scoring.judges.registry import JUDGES, ConfiguredJudge, JudgeSpec
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scores import Scores
from express_eqa.workflows.houses import make_houses
from express_eqa.workflows.score import judged

_QUESTIONS_PER_HOUSE = 7


class Miss(Record):
    """A case on which the judge and the labels differ."""

    id: str
    question: str
    reference: str
    response: str
    right: bool
    view: str
    shows_evidence: bool
    correctness: int | None
    grounding: float | None
    reason: str


class JudgeAudit(Record):
    judge: JudgeIdentity
    unjudged: int
    """They count as disagreements."""
    correctness: Agreement
    """Right (4 or 5) against wrong."""
    grounding: Agreement
    """Grounded (0.5 or 1) against not."""
    misses: tuple[Miss, ...]


class JudgesOnRun(Record):
    scores: tuple[Scores, ...]
    """The run under each judge, with model grounding."""
    agreements: tuple[Agreement, ...]


def audit_judge(
    dataset: str | Path | None = None,
    scenes: str | Path | None = None,
    judge: JudgeSpec | None = None,
    houses: int = 8,
    seed: int = 2000,
    models: ModelSettings | None = None,
    *,
    judge_settings: Mapping[str, Any] | None = None,
) -> JudgeAudit:
    """Mark labelled cases from `dataset`, or else from `houses` new houses whose seeds start at `seed`."""
    configured = ConfiguredJudge(judge, models, judge_settings=judge_settings)
    configured.check()
    if seed < 0:
        raise EqaError("The seed must be at least 0.")
    with tempfile.TemporaryDirectory() as folder:
        source = questions_file(Path(dataset or make_houses(folder, houses, seed, _QUESTIONS_PER_HOUSE)))
        questions = [question for question in read_questions(source) if question.evidence]
        root = Path(scenes) if dataset and scenes else source.parent
        outcomes = [
            outcome
            for cases in cases_by_scene(questions, root, seed)
            for outcome in configured.each(partial(_try_case, configured), cases)
        ]
    if not outcomes:
        raise EqaError(f"{source} has no question with `evidence` boxes that its goal view shows.")
    misses = [miss for _, _, miss in outcomes if miss]
    return JudgeAudit(
        judge=configured.identity,
        unjudged=sum(miss.correctness is None for miss in misses),
        correctness=measure("Response, by correctness", [pair for pair, _, _ in outcomes]),
        grounding=measure("View, by grounding", [pair for _, pair, _ in outcomes]),
        misses=tuple(sorted(misses, key=lambda miss: (miss.id, miss.response))),
    )


def _try_case(judge: ConfiguredJudge, case: Case) -> tuple[Pair, Pair, Miss | None]:
    question, response, view = case
    mark: Mark | None
    try:
        mark = judge.mark(question, response.text, view.rgb)
        if mark.grounding is None:
            mark = mark._replace(grounding=judge.ground(question, response.text, view.rgb, mark.correctness))
        reason = mark.reason
    except ModelFailure as failure:
        mark, reason = None, str(failure)
    cluster = question.scene_id, question.trajectory_id
    right, grounded = (mark.correctness >= RIGHT, bool(mark.grounding)) if mark else (None, None)
    miss = Miss(
        id=question.id,
        question=question.question,
        reference=question.answer,
        response=response.text,
        right=response.right,
        view=view.kind,
        shows_evidence=view.shows_evidence,
        correctness=mark.correctness if mark else None,
        grounding=mark.grounding if mark else None,
        reason=reason,
    )
    response_row = f"{'right' if response.right else 'wrong'}: {response.kind}"
    view_row = f"{'seen' if view.shows_evidence else 'unseen'}: {view.kind}"
    return (
        Pair(cluster, response.right, right, response_row, _column(miss.correctness)),
        Pair(cluster, view.shows_evidence, grounded, view_row, _column(miss.grounding)),
        None if (right, grounded) == (response.right, view.shows_evidence) else miss,
    )


def _column(mark: float | None) -> str:
    return "unjudged" if mark is None else f"{mark:g}"


def audit_marked(
    file: str | Path,
    judge: JudgeSpec | None = None,
    models: ModelSettings | None = None,
    *,
    judge_settings: Mapping[str, Any] | None = None,
    scale: str | None = None,
    held_out: bool = False,
) -> marked.MarkedAudit:
    """Mark answers that another judge has marked. `held_out` leaves out those that ours was fitted on."""
    if scale not in (None, *get_args(Scale)):
        raise unknown_name("scale", str(scale), get_args(Scale))
    answers = marked.read_marked(Path(file), cast("Scale | None", scale))
    answers = [each for each in answers if not held_out or marked.is_held_out(each.question.question)]
    if not answers:
        raise EqaError(f"None of the questions in {file} is held out.")
    questions = [answer.question for answer in answers]
    configured = ConfiguredJudge(judge, models, judge_settings=judge_settings, questions=questions)
    configured.check()

    def attempt(answer: marked.MarkedAnswer) -> marked.Outcome:
        try:
            return answer, configured.mark(answer.question, answer.response, None).correctness
        except ModelFailure:
            return answer, None

    return marked.summarise(list(configured.each(attempt, answers)), configured.identity)


def audit_frames(
    folder: str | Path,
    judge: JudgeSpec | None = None,
    models: ModelSettings | None = None,
    *,
    judge_settings: Mapping[str, Any] | None = None,
    held_out: bool = False,
) -> frames.FramesAudit:
    """Ground each question's reference answer in frames that show its subject, and in ones that do not."""
    cases = frames.read_frames(Path(folder))
    cases = [case for case in cases if not held_out or marked.is_held_out(case.question.scene_id)]
    if not cases:
        raise EqaError(f"None of the homes in {folder} is held out.")
    configured = ConfiguredJudge(judge, models, judge_settings=judge_settings)
    configured.check()

    def attempt(case: frames.LabelledFrame) -> tuple[frames.LabelledFrame, float | None]:
        try:
            return case, configured.ground(case.question, case.question.answer, case.rgb(), 5)
        except ModelFailure:
            return case, None

    return frames.summarise(list(configured.each(attempt, cases)), configured.identity)


def compare_judges(
    run: str | Path,
    judges: Sequence[JudgeSpec],
    models: ModelSettings | None = None,
    *,
    judge_settings: Mapping[str, Any] | None = None,
) -> JudgesOnRun:
    """Each judge against the first, and against the evidence rule where the questions have evidence.

    `judge_settings` are the last judge's.
    """
    folder = RunFolder(run)
    scored = [
        judged(
            folder, judge, "model", models, judge_settings=judge_settings if place == len(judges) else None
        )
        for place, judge in enumerate(judges, start=1)
    ]
    names = [judge if isinstance(judge, str) else JUDGES.resolve(judge).name for judge in judges]
    if len(judges) > 1 and names[-1] in names[:-1]:
        names[-1] += " with its settings" if judge_settings else " again"
    found = {}
    for name, other in zip(names[1:], scored[1:], strict=True):
        theirs = {episode.question.id: episode for episode in other.episodes}
        both = [(ours, theirs[ours.question.id]) for ours in scored[0].episodes if ours.question.id in theirs]
        found[f"Correctness: {names[0]}, by {name}"] = list(_between(both, "correctness", RIGHT))
        found[f"Grounding: {names[0]}, by {name}"] = list(_between(both, "grounding", 0.5))
    for name, one in zip(names, scored, strict=True):
        found[f"Evidence, by the grounding of {name}"] = list(_against_evidence(one.episodes))
    agreements = tuple(measure(title, pairs) for title, pairs in found.items() if pairs)
    if not agreements:
        raise EqaError(
            f"Nothing in {run} has two marks to compare. Give two judges that can mark its episodes, "
            "or a run whose questions have `evidence` boxes."
        )
    return JudgesOnRun(scores=tuple(one.scores for one in scored), agreements=agreements)


def _between(both: Sequence[tuple[ScoredEpisode, ScoredEpisode]], mark: str, least: float) -> Iterator[Pair]:
    for first, second in both:
        ours, theirs = getattr(first, mark), getattr(second, mark)
        if ours is not None and theirs is not None:
            yield Pair(first.cluster, ours >= least, theirs >= least, _column(ours), _column(theirs))


def _against_evidence(episodes: Sequence[ScoredEpisode]) -> Iterator[Pair]:
    for episode in episodes:
        seen, grounding = episode.summary.evidence_seen, episode.grounding
        if seen is not None and grounding is not None:
            yield Pair(episode.cluster, seen, grounding > 0, "seen" if seen else "unseen", _column(grounding))
