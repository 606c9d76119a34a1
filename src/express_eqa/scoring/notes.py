"""What a reader must know before quoting a run's figures."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from express_eqa.benchmarks.registry import rules_of
from express_eqa.scoring.given import GIVEN
from express_eqa.scoring.metrics import METRICS
from express_eqa.scoring.scores import Figures, supporting

if TYPE_CHECKING:
    from express_eqa.scoring.scored_run import ScoredRun

IMPORTED = "imported"
"""The protocol's name where another code base moved the agent."""
_NEEDS = {
    "C": "a grounding mark",
    "E_path": "a grounding mark or a path length",
    "efficiency": "a path length",
    "normalised_steps": "a count of steps or a budget",
    "d_T": "a route to the goal",
}


def run_notes(scored: "ScoredRun", figures: Figures) -> Iterator[str]:
    yield from _counts(scored)
    yield from _left_out(scored)
    yield from _evidence_rule(scored)
    if scored.run.manifest.protocol_name == IMPORTED:
        yield from _imported(scored, figures)
    for key, measurement in scored.outdated.items():
        yield (
            f"{key} is left out, since it was measured on other marks or episodes. "
            f"`eqa score --metric {measurement.component.name}` measures it again."
        )


def _counts(scored: "ScoredRun") -> Iterator[str]:
    run, total = scored.run, len(scored.episodes)
    if shard := run.manifest.shard:
        yield f"This is shard {shard.index}/{shard.count} alone. `eqa merge` joins the shards."
    if unfinished := len(run.questions) - total:
        yield f"{unfinished} of {len(run.questions)} questions are not run yet, and are in no mean."
    if failed := sum(episode.summary.failed for episode in scored.episodes):
        yield f"{failed} of {total} episodes failed, and score zero."
    if unjudged := [episode for episode in scored.episodes if episode.unjudged]:
        yield (
            f"{len(unjudged)} of {total} episodes are unjudged, and are left out of the means that need "
            f"the missing mark. The first is {unjudged[0].question.id}: {unjudged[0].reason}"
        )
    for change in run.manifest.changes:
        yield f"After {change.episodes} episodes, {change.key} went from {change.before} to {change.after}."


def _left_out(scored: "ScoredRun") -> Iterator[str]:
    by_evidence = scored.scoring is not None and scored.scoring.grounding == "evidence"
    needs = _NEEDS | ({"C": "evidence boxes"} if by_evidence else {})
    judged = [episode for episode in scored.episodes if not episode.unjudged]
    for key, what in needs.items():
        counted = len(supporting(judged, key))
        if 0 < counted < len(judged):
            yield f"{METRICS[key].label} leaves out {len(judged) - counted} episodes that lack {what}."


def _evidence_rule(scored: "ScoredRun") -> Iterator[str]:
    spread = [episode for episode in scored.episodes if episode.summary.evidence_rule == "any-step"]
    if not spread or not scored.run.manifest.explores:
        return
    note = (
        f"Evidence rule any-step: {len(spread)} of {len(scored.episodes)} questions have no single goal "
        "view, so their evidence counts if each part was seen at any step."
    )
    if scored.scoring and scored.scoring.grounding == "model" and scored.is_grounded(spread[0].question):
        note += " Model grounding sees the last frame alone; `--grounding evidence` applies that rule to C."
    yield note


def _imported(scored: "ScoredRun", figures: Figures) -> Iterator[str]:
    manifest, questions = scored.run.manifest, [episode.question for episode in scored.episodes]
    if scored.scoring and scored.scoring.judge == GIVEN:
        yield "The marks came with the results, from their authors' own judge."
    if isinstance(note := manifest.settings.get("note"), str):
        yield note
    if not manifest.explores or figures.unjudged == figures.episodes - figures.failed:
        return
    expected = {key for question in questions for key in rules_of(question).metrics}
    expected |= {"d_T"} if any(question.goal for question in questions) else set()
    framed = any(episode.summary.frame_hash for episode in scored.episodes)
    frame = "a grounding mark" if framed else "a last frame, from a final pose and --scenes"
    needs = _NEEDS | {"C": frame, "d_T": "a final position and --scenes"}
    needs["E_path"] = "a path length" if figures.C is not None else "C and a path length"
    if null := [key for key in needs if key in expected and figures.estimate(key) is None]:
        lacks = "; ".join(f"{METRICS[key].label} needs {needs[key]}" for key in null)
        yield f"What was imported cannot give every figure: {lacks}."
