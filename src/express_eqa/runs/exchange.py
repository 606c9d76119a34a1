"""Results as JSON Lines, the form in which they pass between code bases."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, Vec3, vec3
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import read_rows
from express_eqa.runs.folder import RunFolder
from express_eqa.runs.records import EpisodeSummary


@dataclass(frozen=True)
class Result:
    """One line of a results file."""

    question: Question
    summary: EpisodeSummary
    """As far as the line gives it."""
    waypoints: tuple[Vec3, ...] | None
    explores: bool
    privileged: bool
    place: str
    """The file and record, for messages."""


def result_lines(run: RunFolder) -> Iterator[dict[str, Any]]:
    """A line for each finished episode, in the dataset's order, with nothing that depends on timing."""
    agent = {} if run.manifest.explores else {"explores": False}
    agent |= {"privileged": True} if run.manifest.privileged else {}
    for _, summary in run.episodes():
        yield {
            "id": summary.id,
            "response": summary.response,
            "path_length": summary.path_length,
            "steps": summary.steps,
            "final_position": list(summary.final_pose.position),
            "final_rotation": list(summary.final_pose.rotation),
            **({"error": summary.error} if summary.failed else {}),
            **agent,
        }


def read_results(path: Path, questions: Mapping[str, Question]) -> dict[str, Result]:
    """The file's results by question id. Any fault is an EqaError that names the record."""
    results: dict[str, Result] = {}
    for row in read_rows(path, "response"):
        question_id = row.text("id")
        if question_id not in questions:
            raise row.error(f"the dataset has no question with the id {question_id!r}")
        if question_id in results:
            raise row.error(f"duplicate id: {question_id!r} is also in {results[question_id].place}")
        results[question_id] = _result(row, questions[question_id])
    if not results:
        raise EqaError(f"{path} holds no results.")
    _check_paths(results.values())
    return results


def _check_paths(results: Iterable[Result]) -> None:
    """Efficiency over only some of the episodes would pass for that of them all."""
    answered = [result for result in results if not result.summary.failed]
    lacking = [r for r in answered if r.summary.path_length is None and r.waypoints is None]
    if 0 < len(lacking) < len(answered):
        raise EqaError(f"{lacking[0].place}: it has no path_length or waypoints, though other records do.")


def _result(row: Row, question: Question) -> Result:
    if not row.mentions("response") and "error" not in row:
        raise row.error("response is missing")
    summary = EpisodeSummary(
        id=question.id,
        ending="failed" if "error" in row else "answered",
        error=row.optional_text("error"),
        response=row.optional_text("response") or "",
        steps=_steps(row),
        path_length=row.distance("path_length") if "path_length" in row else None,
        final_pose=_final_pose(row),
    )
    waypoints = tuple(map(vec3, row.vectors("waypoints"))) if "waypoints" in row else None
    explores, privileged = row.flag("explores", True), row.flag("privileged", False)
    return Result(question, summary, waypoints, explores, privileged, row.place)


def _final_pose(row: Row) -> Pose:
    pose = row.pose("final_position", "final_rotation")
    # A level rotation written as (x, y, z, w) reads as one that is upside down.
    if pose.matrix[1, 1] < 0:
        raise row.error("final_rotation is upside down. Write it as (w, x, y, z), not Habitat's (x, y, z, w)")
    return pose


def _steps(row: Row) -> int | None:
    if "steps" not in row:
        return None
    steps = row.distance("steps")
    if not steps.is_integer():
        raise row.error(f"steps must be a whole number, not {steps:g}")
    return int(steps)
