"""Finding a judge, and giving it its settings and models."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import track

from express_eqa.base.components import Component, Kind
from express_eqa.base.errors import EqaError, unknown_name
from express_eqa.base.geometry import Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.registry import rules_of
from express_eqa.models.hub import ModelHub
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.providers import PROVIDERS
from express_eqa.models.settings import ModelSettings
from express_eqa.scoring.judges.marks import Judge, JudgeIdentity, Mark, grounding_mark
from express_eqa.scoring.judges.sight import Sight

LOCAL, PAPER = "local", "paper"
JUDGES = Kind(
    "judge",
    methods=("mark",),
    built_in={
        LOCAL: "express_eqa.scoring.judges.local:LocalJudge",
        PAPER: "express_eqa.scoring.judges.rubric:RubricJudge",
    },
    offers=("models",),
)
JudgeSpec = str | type[Judge] | Judge
"""A name, `PROVIDER:MODEL` for the rubric, `module:Class`, a class or an instance."""

_PAPERS_MODEL = "openai:gpt-4o-mini"
_HOSTED_CALLS_AT_ONCE = 8
_ROLE_OF_METHOD = {"embedding": "embedding", "entailment": "entailment", "sentences": "sentence"}
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class _WatchedModels:
    """The hub, noting which roles are asked of it."""

    def __init__(self, hub: ModelHub) -> None:
        self._hub = hub
        self.roles: list[str] = []

    def chat(self, role: Any) -> Any:
        self.roles.append(role)
        return self._hub.chat(role)

    def __getattr__(self, name: str) -> Any:
        if name in _ROLE_OF_METHOD:
            self.roles.append(_ROLE_OF_METHOD[name])
        return getattr(self._hub, name)


class ConfiguredJudge:
    """A judge with its settings and models, whose marks are checked. `questions` are those it is to mark.

    Without a spec, the judge is the model that `settings` names for that role, or else the local one.
    """

    def __init__(
        self,
        spec: JudgeSpec | None = None,
        settings: ModelSettings | None = None,
        ledger: Path | None = None,
        *,
        judge_settings: Mapping[str, Any] | None = None,
        questions: Sequence[Question] = (),
    ) -> None:
        settings = settings or ModelSettings()
        spec = spec or settings.judge.model or (PAPER if "prompt" in (judge_settings or {}) else LOCAL)
        component, settings = _resolve(spec, settings)
        own = component.configure(judge_settings, "judge.")
        self.hub = ModelHub(settings, ledger)
        watched = _WatchedModels(self.hub)
        self._name = component.name
        with self._blamed("could not be made"):
            self._judge = component.create(own, models=watched)
        takes_models = "models" in inspect.signature(component.cls).parameters
        roles = [*getattr(self._judge, "roles", ()), *watched.roles] or ["judge"] * takes_models
        self._roles = list(dict.fromkeys(roles if hasattr(self._judge, "ground") else [*roles, "embedding"]))
        self.reads_frame: bool = getattr(self._judge, "reads_frame", True)
        """Whether `mark` wants the frame even where the evidence boxes give the grounding."""
        self.identity = self._identify(component, own, questions)

    def check(self) -> None:
        """Raise EqaError now if a chat model cannot work. The other models may never be needed."""
        self.hub.check([role for role in self._roles if role not in _ROLE_OF_METHOD.values()])

    def mark(self, question: Question, response: str, frame: Rgb | None) -> Mark:
        with self._blamed(f"failed on question {question.id}"):
            mark = self._judge.mark(question, response, frame)
        if not isinstance(mark, Mark) or mark.correctness not in (1, 2, 3, 4, 5) or mark.correctness is True:
            raise EqaError(
                f"The judge {self._name} must give a Mark whose correctness is a whole number from 1 to 5, "
                f"and gave {mark!r:.80} for question {question.id}."
            )
        grounding = None if mark.grounding is None else self._checked(mark.grounding)
        return Mark(int(mark.correctness), str(mark.reason), grounding)

    def ground(self, question: Question, response: str, frame: Rgb, correctness: int) -> float:
        if not hasattr(self._judge, "ground"):
            seen = self._sight.shows_subject(question.question, question.answer, frame)
            return grounding_mark(seen, correctness)
        with self._blamed(f"failed on question {question.id}"):
            return self._checked(self._judge.ground(question, response, frame, correctness))

    def each(self, work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        """`work` on every item, with a progress bar. A server gets several at once, so the order varies."""
        console = Console(stderr=True)

        def shown(results: Iterator[_Result]) -> Iterator[_Result]:
            quiet = not console.is_terminal
            return iter(track(results, "Judging", len(items), console=console, transient=True, disable=quiet))

        if all(self.hub.settings.endpoint(role).is_local for role in self._roles):
            yield from shown(map(work, items))
            return
        # Unlike an executor's, these threads do not hold up Ctrl-C while they wait on the server.
        with ThreadPool(_HOSTED_CALLS_AT_ONCE) as pool:
            yield from shown(pool.imap_unordered(work, items))

    @cached_property
    def _sight(self) -> Sight:
        return Sight(self.hub.embedding())

    def _identify(self, component: Component, own: Any, questions: Sequence[Question]) -> JudgeIdentity:
        record = component.record(own)
        usual = component.record().settings if component.built_in else {}
        models = {role: self.hub.settings.endpoint(role).model for role in self._roles}
        return JudgeIdentity(
            name=models.pop("judge") if record.name == PAPER else record.name,
            revision=int(record.version) if record.version.isdecimal() else record.version,
            models=models,
            settings={
                key: value for key, value in record.settings.items() if (key, value) not in usual.items()
            },
            code=record.code,
            scale="openeqa" if any(rules_of(q).scale == "openeqa" for q in questions) else "express-bench",
        )

    def _checked(self, grounding: Any) -> float:
        if grounding not in (0, 0.5, 1):
            raise EqaError(
                f"The judge {self._name} must give a grounding of 0, 0.5 or 1, not {grounding!r:.80}."
            )
        return float(grounding)

    @contextmanager
    def _blamed(self, what: str) -> Iterator[None]:
        try:
            yield
        except (EqaError, ModelFailure):
            raise
        except Exception as error:
            raise EqaError(f"The judge {self._name} {what}: {type(error).__name__}: {error}") from error


def _resolve(spec: JudgeSpec, settings: ModelSettings) -> tuple[Component, ModelSettings]:
    """The judge, and the settings with the model that the spec names."""
    if spec == PAPER:
        chosen = settings.judge.model or "chat" in settings.model_fields_set
        spec = settings.endpoint("judge").model if chosen else _PAPERS_MODEL
    if isinstance(spec, str):
        provider, _, model = spec.partition(":")
        if model.strip() and provider in (*PROVIDERS["chat"].names(), *settings.providers):
            return JUDGES.resolve(PAPER), settings.with_model("judge", spec)
        if not model.isidentifier() and spec not in JUDGES.names():
            raise unknown_name(
                "judge", spec, [*JUDGES.names(), "openai:MODEL", "hf:REPO_OR_FOLDER", "module:Class"]
            )
    return JUDGES.resolve(spec), settings
