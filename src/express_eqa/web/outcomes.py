"""How an episode turned out, and where a wrong one went wrong."""

from typing import NamedTuple

from express_eqa.scoring.judges.marks import RIGHT
from express_eqa.scoring.metrics import ScoredEpisode


class Outcome(NamedTuple):
    label: str
    meaning: str
    wrong: bool = False
    """It is a wrong answer, and the label gives the cause as far as that is known."""


OUTCOMES = {
    "right": Outcome("Right", "Correctness 4 or 5, and grounded where grounding counts."),
    "ungrounded": Outcome("Right but not grounded", "The last view does not show the subject."),
    "misread": Outcome(
        "Saw it and answered wrongly", "It had the evidence before it when it answered.", True
    ),
    "walked-on": Outcome(
        "Saw it and walked on", "An earlier view showed the evidence; the last does not.", True
    ),
    "out-of-steps": Outcome(
        "Ran out of steps", "Its budget ended, and no view is known to show the subject.", True
    ),
    "never-saw": Outcome(
        "Never saw the evidence", "It answered with steps left, and no view showed it.", True
    ),
    "out-of-view": Outcome("Wrong, subject not in view", "Nothing is known of the earlier views.", True),
    "wrong": Outcome("Wrong", "Correctness 3 or less, for no known cause.", True),
    "failed": Outcome("Failed", "An error ended the episode. It scores zero."),
    "unjudged": Outcome("Not judged", "A mark is missing. `eqa score` adds it."),
    "answered": Outcome("Answered", "There is no reference answer to judge it by."),
    "unfinished": Outcome("Not run yet", "It is in no mean."),
}
"""From best to worst. Each episode has exactly one."""


def outcome_of(episode: ScoredEpisode | None) -> str:
    """A key of `OUTCOMES`. None stands for a question that has no episode yet."""
    if episode is None:
        return "unfinished"
    if episode.summary.failed:
        return "failed"
    if not episode.question.answer:
        return "answered"
    if episode.unjudged or episode.correctness is None:
        return "unjudged"
    if episode.correctness >= RIGHT:
        return "ungrounded" if episode.grounding == 0 else "right"
    return _kind_of_mistake(episode) if episode.explores else "wrong"


def _kind_of_mistake(episode: ScoredEpisode) -> str:
    """By the evidence boxes, or else by the judge's look at the last view."""
    seen, ever_seen = episode.summary.evidence_seen, episode.summary.evidence_ever_seen
    if seen is None and episode.grounding is not None:
        seen = episode.grounding > 0
    if seen:
        return "misread"
    if ever_seen:
        return "walked-on"
    if episode.summary.ending == "out_of_steps":
        return "out-of-steps"
    if seen is None:
        return "wrong"
    return "out-of-view" if ever_seen is None else "never-saw"
