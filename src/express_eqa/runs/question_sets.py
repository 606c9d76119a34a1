"""A question file, with the protocol and metrics that its benchmark brings to a run."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from express_eqa.base.components import ComponentRecord
from express_eqa.base.dotted import flatten, nest
from express_eqa.base.errors import EqaError
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import questions_file, read_question_set
from express_eqa.benchmarks.registry import ConfiguredBenchmark
from express_eqa.env.rules import EpisodeRules
from express_eqa.runs.folder import MANIFEST, RunFolder
from express_eqa.runs.manifest import Manifest
from express_eqa.runs.settings import RunSettings


@dataclass(frozen=True)
class OpenedSet:
    source: Path
    questions: list[Question]
    settings: RunSettings
    """The user's, over the benchmark's protocol and with its metrics."""
    protocol_name: str
    benchmark: ComponentRecord | None
    """None for a run that was begun before benchmarks had rules of their own."""

    def name_in(self, manifest: Manifest) -> Manifest:
        """`manifest` with this benchmark and protocol."""
        update: dict[str, object] = {"protocol_name": self.protocol_name}
        if self.benchmark is not None:
            record = self.benchmark.model_copy(update={"settings": {}})
            update["components"] = manifest.components | {"benchmark": record}
            update["settings"] = manifest.settings | flatten(self.benchmark.settings, "benchmark.")
        return manifest.model_copy(update=update)


def open_question_set(
    dataset: str | Path,
    settings: RunSettings,
    out: Path | None = None,
    built_in_agent: bool = False,
    to_explore: bool = True,
) -> OpenedSet:
    """The set as a run in `out` is to be given it."""
    source = questions_file(Path(dataset))
    questions, benchmark = read_question_set(
        source, settings.benchmark, settings.benchmark_settings, to_explore=to_explore
    )
    stored = RunFolder(out).manifest if out is not None and (out / MANIFEST).exists() else None
    if stored and "rules" not in settings.scene.model_fields_set:
        scene = settings.scene.model_copy(update={"rules": stored.scene.rules})
        settings = settings.model_copy(update={"scene": scene})
    if stored and "benchmark" not in stored.components:
        # It goes on under the standard protocol. Our agents then left out HM-EQA's padding by themselves.
        if benchmark.name == "hm-eqa" and built_in_agent:
            questions = read_question_set(source, settings.benchmark, {"padding": "dropped"}).questions
        return OpenedSet(source, questions, settings, settings.protocol.name, None)
    own = _rules(benchmark, {})
    rules = _rules(benchmark, flatten(settings.protocol.model_dump(exclude_unset=True)))
    name = rules.name
    if benchmark.protocol:
        name = f"{benchmark.name}-{benchmark.record.version}" if rules == own else "custom"
    metrics = tuple(dict.fromkeys((*benchmark.metrics, *settings.metrics)))
    settings = settings.model_copy(update={"protocol": rules, "metrics": metrics})
    return OpenedSet(source, questions, settings, name, benchmark.record)


def _rules(benchmark: ConfiguredBenchmark, given: dict[str, object]) -> EpisodeRules:
    try:
        return EpisodeRules.model_validate(nest(flatten(benchmark.protocol) | given))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise EqaError(f"The protocol of the benchmark {benchmark.name}: {key}: {problem['msg']}.") from None
