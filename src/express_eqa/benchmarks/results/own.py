"""Our own layout, which `eqa export` writes and any code base can."""

from collections.abc import Sequence

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, vec3
from express_eqa.benchmarks.results.result import QuestionIndex, Result, response_in
from express_eqa.benchmarks.row import Row


def read_own(row: Row, index: QuestionIndex) -> Result:
    question = index.by_id(row, row.first_of("id", "question_id", "episode_id") or "id", check_wording=False)
    return Result(
        question,
        row.place,
        response="" if "error" in row and "response" not in row else response_in(row, "response"),
        error=row.optional_text("error"),
        out_of_steps=row.flag("out_of_steps", False),
        steps=row.count("steps") if "steps" in row else None,
        budget=row.count("budget") if "budget" in row else None,
        path_length=row.distance("path_length") if "path_length" in row else None,
        final_pose=_final_pose(row) if "final_rotation" in row else None,
        final_position=vec3(row.vector("final_position")) if "final_position" in row else None,
        waypoints=tuple(map(vec3, row.vectors("waypoints"))) if "waypoints" in row else None,
        explores=row.flag("explores", True),
        privileged=row.flag("privileged", False),
    )


def check_alike(results: Sequence[Result]) -> None:
    """A figure over only some of the episodes would pass for that of them all."""
    answered = [result for result in results if result.error is None and not result.out_of_steps]
    lacking = {
        "path_length or waypoints": [r for r in answered if r.path_length is None and r.waypoints is None],
        "final_position": [r for r in answered if r.final_position is None],
        "final_rotation": [r for r in answered if r.final_pose is None],
    }
    for what, odd in lacking.items():
        if 0 < len(odd) < len(answered):
            raise EqaError(f"{odd[0].place}: it has no {what}, though other records do.")


def _final_pose(row: Row) -> Pose:
    pose = row.pose("final_position", "final_rotation")
    # A level rotation written as (x, y, z, w) reads as one that is upside down.
    if pose.matrix[1, 1] < 0:
        raise row.error("final_rotation is upside down. Write it as (w, x, y, z), not Habitat's (x, y, z, w)")
    return pose
