"""The list of episodes, which the overview filters and an episode's page steps through."""

import json
from collections.abc import Sequence
from typing import Any

from express_eqa.scoring.scored_run import ScoredRun
from express_eqa.web.outcomes import OUTCOMES
from express_eqa.web.report.entries import Attempt, Entry


def listing_script(runs: Sequence[ScoredRun], entries: Sequence[Entry]) -> str:
    """A script, since a page that is opened from disk may fetch nothing."""
    listing = {
        "runs": [scored.scores.run for scored in runs],
        "outcomes": {key: {"label": each.label, "wrong": each.wrong} for key, each in OUTCOMES.items()},
        "entries": [_listed(entry) for entry in entries],
    }
    return f"const LISTING = {json.dumps(listing, separators=(',', ':'))};\n"


def _listed(entry: Entry) -> dict[str, Any]:
    question = entry.question
    return {
        "name": entry.name,
        "id": question.id,
        "type": question.type,
        "scene": entry.scene,
        "question": question.question,
        "answer": question.answer,
        "attempts": [_listed_attempt(entry, attempt) for attempt in entry.attempts],
    }


def _listed_attempt(entry: Entry, attempt: Attempt) -> dict[str, Any]:
    listed: dict[str, Any] = {
        "run": attempt.number,
        "outcome": attempt.outcome,
        "standing": entry.standing(attempt),
    }
    if episode := attempt.episode:
        summary = episode.summary
        listed |= {
            "response": summary.error or summary.response,
            "view": summary.frame_hash and True,
            "correctness": episode.correctness,
            "grounding": episode.grounding,
            "steps": summary.steps,
            # To the digits that are shown, so that nothing is rounded twice.
            "path": summary.path_length and round(summary.path_length, 1),
            "distance": summary.final_distance and round(summary.final_distance, 1),
        }
    return {key: value for key, value in listed.items() if value is not None}
