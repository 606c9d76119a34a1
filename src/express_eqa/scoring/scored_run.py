"""A run joined with its stored judgments and measurements. Nothing here judges, writes or loads a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import rules_of, task_of
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSummary
from express_eqa.scoring.given import GIVEN
from express_eqa.scoring.judges.choices import chosen_option
from express_eqa.scoring.judges.marks import grounding_mark
from express_eqa.scoring.judgments import Judgment, Scoring, fingerprint, latest_scoring, read_judgments
from express_eqa.scoring.metrics import METRICS, ScoredEpisode
from express_eqa.scoring.metrics.stored import Measurement, basis_of, read_measurements
from express_eqa.scoring.notes import IMPORTED, run_notes
from express_eqa.scoring.scores import Scores, in_table_order, summarise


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
        self.measurements: dict[str, Measurement] = {}
        """Of added metrics, by key."""
        self.outdated: dict[str, Measurement] = {}
        """Those that were made of other episodes or marks."""
        if measured := read_measurements(run):
            self.outdated, basis = {each.key: each for each in measured}, basis_of(self.episodes)
            self.take([each for each in measured if each.basis == basis])

    def take(self, measurements: Sequence[Measurement]) -> None:
        """Add these to the episodes' values, in place of any with the same key."""
        self.measurements |= {each.key: each for each in measurements}
        self.outdated = {key: each for key, each in self.outdated.items() if key not in self.measurements}
        self.episodes = [
            replace(episode, added=self._added(episode.question.id)) for episode in self.episodes
        ]
        vars(self).pop("scores", None)

    def is_grounded(self, question: Question) -> bool:
        """Whether grounding counts for this question."""
        return self.run.manifest.explores and rules_of(question).grounded

    def _added(self, question_id: str) -> dict[str, float]:
        return {key: m.values[question_id] for key, m in self.measurements.items() if question_id in m.values}

    def _scored(self, question: Question, summary: EpisodeSummary) -> ScoredEpisode:
        if self.run.manifest.protocol_name == IMPORTED and summary.evidence_ever_seen is False:
            # Only its last view was rendered.
            summary = summary.model_copy(update={"evidence_ever_seen": None})
        episode = ScoredEpisode(question, summary, self.run.manifest.explores, run=self.run)
        if summary.failed:
            return replace(episode, reason=summary.error or "the episode failed")
        if rules_of(question).multiple_choice:
            choice = chosen_option(summary.response, task_of(question).choices)
            correctness = 5 if choice == question.answer else 1
            reason = f"it chose {choice!r}" if choice else "it chose no single option"
            return replace(episode, correctness=correctness, reason=reason)
        if not question.answer.strip():
            return replace(episode, reason="there is no reference answer")
        judgment = self.judgments.get(question.id)
        if self.scoring is None or judgment is None or judgment.correctness is None:
            reason = judgment.error if judgment and judgment.error else "not judged yet"
            return replace(episode, reason=reason, unjudged=True)
        grounding, unjudged = None, False
        if self.is_grounded(question) and self.scoring.grounding == "model":
            given, framed = self.scoring.judge == GIVEN, summary.frame_hash is not None
            grounding = judgment.grounding if framed or given else None
            # Without a frame, or a judge that can be asked, no later scoring could add it.
            unjudged = grounding is None and framed and not given
        elif self.is_grounded(question) and summary.evidence_seen is not None:
            grounding = grounding_mark(summary.evidence_seen, judgment.correctness)
        reason = judgment.error if unjudged and judgment.error else judgment.reason
        return replace(
            episode, correctness=judgment.correctness, grounding=grounding, reason=reason, unjudged=unjudged
        )

    @cached_property
    def scores(self) -> Scores:
        manifest = self.run.manifest
        columns = in_table_order(METRICS | {key: each.column for key, each in self.measurements.items()})
        by_type = defaultdict(list)
        for episode in self.episodes:
            by_type[episode.question.type].append(episode)
        overall = summarise(self.episodes, columns)
        metrics = {f"metric.{key}": each.component for key, each in self.measurements.items()}
        return Scores(
            **dict(overall),
            unfinished=len(self.run.questions) - len(self.episodes),
            run=self.run.path.resolve().name,
            agent=manifest.agent,
            privileged=manifest.privileged,
            models=self._models_called(),
            perception=manifest.perception,
            protocol=manifest.protocol_name,
            seed=manifest.seed,
            components=manifest.components | metrics,
            multiple_choice=all(rules_of(question).multiple_choice for question in self.run.questions),
            judge=self.scoring.judge if self.scoring else None,
            grounding=self.scoring.grounding if self.scoring else None,
            judge_calls=sum(judgment.calls for judgment in self.judgments.values()),
            judge_cost=sum(judgment.cost for judgment in self.judgments.values()),
            by_type={name: summarise(by_type[name], columns) for name in sorted(by_type)},
            columns={key: column for key, column in columns.items() if overall.estimate(key)},
            notes=tuple(run_notes(self, overall)),
        )

    def _models_called(self) -> dict[str, str]:
        manifest, summaries = self.run.manifest, [episode.summary for episode in self.episodes]
        if not any(summary.usage or summary.seconds for summary in summaries):  # Nobody counted.
            return manifest.models
        called: dict[str, dict[str, None]] = defaultdict(dict)
        for summary in summaries:
            for role, usage in summary.usage.items():
                # Runs of 0.2.0 name a role's model in their manifest alone.
                declared = manifest.models.get(role) or manifest.settings.get(f"models.{role}")
                called[role] |= dict.fromkeys(usage.models or [str(declared or f"its {role} model")])
        return {role: ", ".join(models) for role, models in sorted(called.items())}
