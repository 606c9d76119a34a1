"""Result files laid out as other code bases write them."""

import json
import math
import pickle

import numpy as np


class Quaternion:
    """Pickles as numpy-quaternion's does, once `write_pickle` has renamed it."""

    def __init__(self, *wxyz):
        self.wxyz = wxyz

    def __reduce__(self):
        return Quaternion, self.wxyz


def write_pickle(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    # Protocol 3 is the last that spells out a class's name on plain lines.
    data = pickle.dumps(content, 3).replace(
        f"c{__name__}\nQuaternion\n".encode(), b"cquaternion\nquaternion\n"
    )
    path.write_bytes(data.replace(b"numpy._core", b"numpy.core"))
    return path


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def fine_eqa(place, question, end=(7, 0.2, 2.8), yaw=0.0, **changes):
    """An episode of two steps."""
    scene = question.scene_id.rpartition("/")[2]
    end, turned = np.array(end, np.float32), [0.0, math.sin(yaw / 2), 0.0, math.cos(yaw / 2)]
    record = {
        "question_ind": place,
        "regs_list": ["kitchen"],
        "path": {
            "step_0": {
                "pts": list(question.start.position),
                "rotation": Quaternion(*question.start.rotation),
            },
            "step_1": {"pts": end, "rotation": turned},
        },
        "scene": f"data/hm3d/val/{scene}/{scene.partition('-')[2]}.basis.glb",
        "type": question.type,
        "question": question.question,
        "answer": question.answer,
        "geodesic_distance": question.geodesic_distance,
        "cnt_step": 1,
        "gen_answer": question.answer,
        "EAC": "Your mark: 1, 5",
        "end_pts": end,
        "goal_dis": np.float32(1.5),
        "path_len": np.float64(2 * question.geodesic_distance),
    }
    return record | changes


def write_3d_mem(folder, suffix, answers, lengths, failures=()):
    """One shard. `answers` and `lengths` are by question id."""
    write_pickle(folder / f"path_length_list{suffix}.pkl", {key: np.float64(m) for key, m in lengths.items()})
    write_pickle(folder / f"success_list{suffix}.pkl", list(lengths))
    write_pickle(folder / f"fail_list{suffix}.pkl", list(failures))
    (folder / f"n_total_frames{suffix}.json").write_text(json.dumps(dict.fromkeys(answers, 99)))
    listed = [{"question_id": key, "answer": answer} for key, answer in answers.items()]
    (folder / f"gpt_answer{suffix}.json").write_text(json.dumps(listed, indent=4))
    return folder / f"gpt_answer{suffix}.json"


def logged(question, meta, summary, positions=((1, 0.2, 1), (2, 0.2, 2))):
    """A record of MemoryEQA or ToolEQA."""
    about = {"question": question.question, "answer": "A", "scene": question.scene_id.rpartition("/")[2]}
    steps = [{"step": number, "pts": list(at), "angle": 0.5 * number} for number, at in enumerate(positions)]
    return {"meta": about | meta, "step": steps, "summary": summary}
