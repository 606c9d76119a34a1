"""A trajectory as rows: one a step, with its frame, or as a conversation with a vision model."""

import io
import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image

from express_eqa.base.geometry import Camera, Pose, wrap_angle
from express_eqa.benchmarks.registry import task_of
from express_eqa.training.scenes import OpenScene
from express_eqa.training.trajectories import Trajectory

Row = dict[str, Any]
_REMEMBERED_ACTIONS = 8
_DISCRETE = "move_forward (0.25 m), turn_left or turn_right (30 degrees)"
_WAYPOINT = '"move F L T" (go F metres forward and L to the left, then turn T degrees to the left)'

_PICTURE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
_PART = pa.struct([("type", pa.string()), ("text", pa.string())])
_SHARED = {
    "id": pa.string(),
    "scene_id": pa.string(),
    "type": pa.string(),
    "step": pa.int32(),
    "action": pa.string(),
    "evidence_seen": pa.bool_(),
}
_STEPS = {
    "question": pa.string(),
    "choices": pa.list_(pa.string()),
    "answer": pa.string(),
    "response": pa.string(),
    "position": pa.list_(pa.float64()),
    "rotation": pa.list_(pa.float64()),
    "target": pa.list_(pa.float64()),
    "target_yaw": pa.float64(),
    "rgb": _PICTURE,
    "depth": _PICTURE,
}
_INSTANCES = {"instances": _PICTURE, "categories": pa.list_(pa.string())}
_CHAT = {
    "messages": pa.list_(pa.struct([("role", pa.string()), ("content", pa.list_(_PART))])),
    "images": pa.list_(_PICTURE),
}


def schema(chat: bool, instances: bool) -> Any:
    """With the note from which Hugging Face `datasets` learns which columns are pictures."""
    columns = _SHARED | (_CHAT if chat else _STEPS | (_INSTANCES if instances else {}))
    image = {"_type": "Image"}
    features = {name: image for name, kind in columns.items() if kind == _PICTURE} | (
        {"images": [image]} if chat else {}
    )
    return pa.schema(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})


def step_rows(scene: OpenScene, camera: Camera, walk: Trajectory, instances: bool) -> Iterator[Row]:
    task = task_of(walk.question)
    asked = {"question": task.question, "choices": task.choices}
    asked_and_answered = asked | {"answer": walk.question.answer, "response": walk.response}
    categories = ["", *(each.category for each in scene.objects)] if instances else None
    for step, (pose, action) in enumerate(zip(walk.poses, walk.actions, strict=True)):
        frame = scene.simulator.render(pose, camera)
        millimetres = np.rint(frame.depth * 1000)
        row = (
            _shared(walk, step) | asked_and_answered | {"position": pose.position, "rotation": pose.rotation}
        )
        row["rgb"] = _picture(frame.rgb, "PNG")
        row["depth"] = _picture(np.where(millimetres < 2**16, millimetres, 0).astype(np.uint16), "PNG")
        if action == "move":
            row |= {"target": walk.poses[step + 1].position, "target_yaw": walk.poses[step + 1].yaw}
        if instances:
            labels = scene.labeller.labels(frame.depth, pose, camera).astype(np.uint16)
            row |= {"instances": _picture(labels, "PNG"), "categories": categories}
        yield row


def chat_rows(scene: OpenScene, camera: Camera, walk: Trajectory) -> Iterator[Row]:
    task, done = task_of(walk.question), list[str]()
    choices = f"Choices: {'; '.join(task.choices)}\n" if task.choices else ""
    moves = _WAYPOINT if "move" in walk.actions else _DISCRETE
    for step, (pose, action) in enumerate(zip(walk.poses, walk.actions, strict=True)):
        prompt = (
            "You are walking through a home to answer a question. The picture is your present view.\n"
            f"Question: {task.question}\n{choices}"
            f"Your latest actions: {', '.join(done[-_REMEMBERED_ACTIONS:]) or 'none yet'}\n"
            f'Reply with your next action: {moves}. Once the view settles the question, reply "answer:" '
            "and the answer."
        )
        if action == "stop":
            done.append(f"answer: {walk.question.answer if walk.response is None else walk.response}")
        else:
            done.append(_move_text(pose, walk.poses[step + 1]) if action == "move" else action)
        messages = [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]},
            {"role": "assistant", "content": [{"type": "text", "text": done[-1]}]},
        ]
        view = _picture(scene.simulator.render(pose, camera).rgb, "JPEG")
        yield _shared(walk, step) | {"messages": messages, "images": [view]}


def _shared(walk: Trajectory, step: int) -> Row:
    question = walk.question
    about = {"id": question.id, "scene_id": question.scene_id, "type": question.type}
    return about | {"step": step, "action": walk.actions[step], "evidence_seen": walk.evidence_seen}


def _move_text(start: Pose, end: Pose) -> str:
    right, _, back = np.subtract(end.position, start.position) @ Pose.facing(start.position, start.yaw).matrix
    return f"move {-back:z.2f} {-right:z.2f} {math.degrees(wrap_angle(end.yaw - start.yaw)):z.0f}"


def _picture(pixels: NDArray[Any], kind: str) -> dict[str, bytes]:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, compress_level=3, quality=90)
    return {"bytes": file.getvalue()}
