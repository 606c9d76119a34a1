"""A run's results in the layouts in which they pass to other code bases."""

from collections.abc import Iterator
from typing import Any

from express_eqa.benchmarks.registry import rules_of
from express_eqa.runs.folder import RunFolder


def result_lines(run: RunFolder) -> Iterator[dict[str, Any]]:
    """A line for each finished episode, in the dataset's order, with nothing that depends on timing."""
    agent = {} if run.manifest.explores else {"explores": False}
    agent |= {"privileged": True} if run.manifest.privileged else {}
    for question, summary in run.episodes():
        pose = summary.final_pose
        yield {
            "id": summary.id,
            "response": summary.response,
            "path_length": summary.path_length,
            "steps": summary.steps,
            **({"budget": summary.budget} if "normalised_steps" in rules_of(question).metrics else {}),
            "final_position": pose and list(pose.position),
            "final_rotation": pose and list(pose.rotation),
            **({"error": summary.error} if summary.failed else {}),
            **(
                {"out_of_steps": True}
                if summary.ending == "out_of_steps" and summary.path_length is None
                else {}
            ),
            **agent,
        }


def open_eqa_answers(run: RunFolder) -> Iterator[dict[str, Any]]:
    """What OpenEQA's `evaluate-predictions.py` reads. It gives a null answer the lowest mark."""
    for _, summary in run.episodes():
        yield {"question_id": summary.id, "answer": None if summary.failed else summary.response}
