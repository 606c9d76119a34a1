"""Asking a judge for the marks that a run still lacks, and storing them as they come."""

import time

from express_eqa.models.protocols import ModelFailure
from express_eqa.scoring.judges.registry import ConfiguredJudge
from express_eqa.scoring.judgments import Judgment, add_judgments, fingerprint
from express_eqa.scoring.metrics import ScoredEpisode
from express_eqa.scoring.scored_run import ScoredRun

_SECONDS_BETWEEN_SAVES = 5.0


def judge_missing(scored: ScoredRun, configured: ConfiguredJudge) -> ScoredRun:
    """The same run once every unjudged episode has been tried. An interruption keeps what was marked."""
    waiting = [episode for episode in scored.episodes if episode.unjudged]
    if not waiting:
        return scored
    configured.check()
    unsaved: dict[str, Judgment] = {}
    saved_at = time.monotonic()
    try:
        for question_id, judgment in configured.each(
            lambda episode: _judge(scored, configured, episode), waiting
        ):
            unsaved[question_id] = judgment
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                add_judgments(scored.run, configured.identity, unsaved)
                unsaved, saved_at = {}, time.monotonic()
    finally:
        if unsaved:
            add_judgments(scored.run, configured.identity, unsaved)
    finished = [(episode.question, episode.summary) for episode in scored.episodes]
    return ScoredRun(scored.run, scored.scoring, finished)


def _judge(scored: ScoredRun, configured: ConfiguredJudge, episode: ScoredEpisode) -> tuple[str, Judgment]:
    question, summary = episode.question, episode.summary
    known = scored.judgments.get(question.id) or Judgment(fingerprint=fingerprint(question, summary))
    by_model = scored.scoring is not None and scored.scoring.grounding == "model"
    pictured = scored.is_grounded(question) and summary.frame_hash is not None
    # The paper's judge sees the frame whichever grounding is asked for, so that one call serves both.
    frame = scored.run.last_rgb(question.id) if pictured and (by_model or configured.reads_frame) else None
    correctness, reason, grounding, error = known.correctness, known.reason, known.grounding, None
    with configured.hub.recording() as calls:
        try:
            if correctness is None:
                correctness, reason, grounding = configured.mark(question, summary.response, frame)
            if by_model and grounding is None and frame is not None:
                grounding = configured.ground(question, summary.response, frame, correctness)
        except ModelFailure as failure:
            error = str(failure)
    return question.id, Judgment(
        fingerprint=known.fingerprint,
        correctness=correctness,
        grounding=grounding,
        reason=reason,
        error=error,
        calls=known.calls + len(calls),
        cost=known.cost + sum(call.cost for call in calls),
    )
