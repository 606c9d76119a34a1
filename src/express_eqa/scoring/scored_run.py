"""A run joined with its stored judgments. Nothing here judges, writes or loads a model."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from express_eqa.benchmarks.question import Question
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSummary
from express_eqa.scoring.judges.choices import chosen_option
from express_eqa.scoring.judges.marks import grounding_mark
from express_eqa.scoring.judgments import Judgment, Scoring, fingerprint, latest_scoring, read_judgments
from express_eqa.scoring.metrics import METRICS, ScoredEpisode
from express_eqa.scoring.scores import Scores, summarise, supporting


class ScoredRun:
    """`run` under `scoring`, by default the one used last. `finished` saves reading the episodes again."""

    def __init__(
        self,
        run: RunFolder,
        scoring: Scoring | None = None,
        finished: Iterable[tuple[Question, EpisodeSummary]] | None = None,
    ) -> None:
        self.run = run
        self.scoring = scoring or latest_scoring(run)
        stored = read_judgments(run, self.scoring.judge) if self.scoring else {}
        self.judgments: dict[str, Judgment] = {}
        """Those that still hold, by question id."""
        self.episodes: list[ScoredEpisode] = []
        for question, summary in run.episodes() if finished is None else finished:
            judgment = stored.get(question.id)
            if judgment and judgment.fingerprint == fingerprint(question, summary):
                self.judgments[question.id] = judgment
            self.episodes.append(self._scored(question, summary))

    def is_grounded(self, question: Question) -> bool:
        """Whether grounding counts for this question."""
        return self.run.manifest.explores and question.benchmark == "express-bench"

    def _scored(self, question: Question, summary: EpisodeSummary) -> ScoredEpisode:
        explores = self.run.manifest.explores
        if summary.failed:
            return ScoredEpisode(question, summary, explores, reason=summary.error or "the episode failed")
        if question.benchmark == "hm-eqa":
            choice = chosen_option(summary.response, question.choices)
            reason = f"it chose {choice!r}" if choice else "it chose no single option"
            return ScoredEpisode(
                question, summary, explores, 5 if choice == question.answer else 1, None, reason
            )
        if not question.answer.strip():
            return ScoredEpisode(question, summary, explores, reason="there is no reference answer")
        judgment = self.judgments.get(question.id)
        if self.scoring is None or judgment is None or judgment.correctness is None:
            reason = judgment.error if judgment and judgment.error else "not judged yet"
            return ScoredEpisode(question, summary, explores, reason=reason, unjudged=True)
        grounding, unjudged = None, False
        if self.is_grounded(question) and self.scoring.grounding == "model":
            grounding = judgment.grounding if summary.frame_hash else 0.0
            unjudged = grounding is None
        elif self.is_grounded(question) and summary.evidence_seen is not None:
            grounding = grounding_mark(summary.evidence_seen, judgment.correctness)
        reason = judgment.error if unjudged and judgment.error else judgment.reason
        return ScoredEpisode(question, summary, explores, judgment.correctness, grounding, reason, unjudged)

    @cached_property
    def scores(self) -> Scores:
        manifest = self.run.manifest
        by_type = defaultdict(list)
        for episode in self.episodes:
            by_type[episode.question.type].append(episode)
        return Scores(
            **dict(summarise(self.episodes)),
            unfinished=len(self.run.questions) - len(self.episodes),
            run=self.run.path.resolve().name,
            agent=manifest.agent,
            privileged=manifest.privileged,
            models=manifest.models,
            perception=manifest.perception,
            protocol=manifest.protocol_name,
            judge=self.scoring.judge if self.scoring else None,
            grounding=self.scoring.grounding if self.scoring else None,
            judge_calls=sum(judgment.calls for judgment in self.judgments.values()),
            judge_cost=sum(judgment.cost for judgment in self.judgments.values()),
            by_type={name: summarise(by_type[name]) for name in sorted(by_type)},
            notes=tuple(self._notes()),
        )

    def _notes(self) -> Iterable[str]:
        total = len(self.episodes)
        if shard := self.run.manifest.shard:
            yield f"This is shard {shard.index}/{shard.count} alone. `eqa merge` joins the shards."
        if unfinished := len(self.run.questions) - total:
            yield f"{unfinished} of {len(self.run.questions)} questions are not run yet, and are in no mean."
        if failed := sum(episode.summary.failed for episode in self.episodes):
            yield f"{failed} of {total} episodes failed, and score zero."
        if unjudged := [episode for episode in self.episodes if episode.unjudged]:
            yield (
                f"{len(unjudged)} of {total} episodes are unjudged, and are left out of the means that need "
                f"the missing mark. The first is {unjudged[0].question.id}: {unjudged[0].reason}"
            )
        lacks = {
            "C": "evidence boxes",
            "E_path": "a grounding mark or a path length",
            "efficiency": "a path length",
            "d_T": "a route to the goal",
        }
        judged = [episode for episode in self.episodes if not episode.unjudged]
        for key, what in lacks.items():
            counted = len(supporting(judged, key))
            if 0 < counted < len(judged):
                yield f"{METRICS[key].label} leaves out {len(judged) - counted} episodes that lack {what}."
