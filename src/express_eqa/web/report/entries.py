"""The questions of some runs, each with what every run made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.packing import safe_name
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.web.outcomes import outcome_of

Standing = Literal["won", "lost", "both", "neither"]


@dataclass(frozen=True)
class Attempt:
    number: int
    """The run's place in the report, from 0."""
    scored: ScoredRun
    episode: ScoredEpisode | None
    """None while the run has not come to this question."""

    @property
    def outcome(self) -> str:
        return outcome_of(self.episode)

    @property
    def right(self) -> bool | None:
        """None where there is no mark."""
        return None if self.outcome in ("unjudged", "answered", "unfinished") else self.outcome == "right"


@dataclass(frozen=True)
class Entry:
    name: str
    """Of its page and its folder of pictures."""
    question: Question
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def scene(self) -> str:
        return self.question.scene_id.rpartition("/")[2]

    def standing(self, attempt: Attempt) -> Standing | None:
        """A later run's result against the baseline's. None unless both have a mark."""
        baseline = self.attempts[0]
        if baseline.number or not attempt.number or None in (baseline.right, attempt.right):
            return None
        if attempt.right == baseline.right:
            return "both" if attempt.right else "neither"
        return "won" if attempt.right else "lost"


def named_runs(folders: Sequence[RunFolder]) -> list[ScoredRun]:
    """Each with a `scores.run` of its own that gives away no path."""
    runs, taken = [ScoredRun(folder) for folder in folders], set()
    for number, scored in enumerate(runs, 1):
        if scored.scores.run in taken:
            scored.scores = scored.scores.model_copy(update={"run": f"{scored.scores.run} ({number})"})
        taken.add(scored.scores.run)
    return runs


def gather_entries(runs: Sequence[ScoredRun]) -> list[Entry]:
    """In the order in which the runs list them. Two datasets may use one id for different questions."""
    entries: dict[tuple[str, ...], Entry] = {}
    ids = set()
    for number, scored in enumerate(runs):
        finished = {episode.question.id: episode for episode in scored.episodes}
        for question in scored.run.questions:
            key = question.id, question.scene_id.rpartition("/")[2], question.question, question.answer
            if key not in entries:
                name = safe_name(question.id) + (f"-{number}" if question.id in ids else "")
                entries[key] = Entry(name, question)
                ids.add(question.id)
            entries[key].attempts.append(Attempt(number, scored, finished.get(question.id)))
    return list(entries.values())
