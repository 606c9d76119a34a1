"""How closely each precision of the local models follows float32.

python benchmarks/models.py ../shared/data/small-house
"""

import argparse
from pathlib import Path

import numpy as np

from express_eqa.base.geometry import Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import read_questions
from express_eqa.models.hub import ModelHub
from express_eqa.models.settings import ModelSettings
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator

PRECISIONS = ["float32", "bfloat16", "int8"]
WINDOWS = [(x / 5, y / 5, x / 5 + 0.2, y / 5 + 0.2) for x in range(5) for y in range(5)]
YES_NO = ["Yes", "No"]


def goal_views(root: Path) -> list[tuple[Question, Rgb]]:
    questions = [question for question in read_questions(root / "questions.json") if question.goal]
    scenes = {
        name: Simulator.open(locate_scene(root, name)) for name in {each.scene_id for each in questions}
    }
    return [(question, scenes[question.scene_id].render(question.goal).rgb) for question in questions]


def outputs(precision: str, views: list[tuple[Question, Rgb]]) -> dict[str, np.ndarray]:
    hub = ModelHub(ModelSettings(precision=precision))
    chat, embedding = hub.chat("answer"), hub.embedding()
    answers, sofas = [], []
    for question, rgb in views:
        answers.append(chat.generate(f"{question.question} Answer briefly.", [rgb], max_tokens=24))
        sofas.append(chat.choose("Is there a sofa in this image? Answer yes or no.", YES_NO, [rgb])[0])
    return {
        "answers": np.array(answers),
        "yes": np.array(sofas),
        "images": np.array([embedding.embed_image(rgb, WINDOWS) for _, rgb in views]),
        "texts": embedding.embed_texts([question.question for question, _ in views]),
    }


def agreement(precision: str, views: list[tuple[Question, Rgb]]) -> dict[str, float]:
    exact, found = outputs("float32", views), outputs(precision, views)
    pairs = [
        (f"{question.question} {question.answer}", f"{question.question} {answer}")
        for (question, _), answer in zip(views, found["answers"], strict=True)
    ]
    entailed = [
        ModelHub(ModelSettings(precision=judge)).entailment().infer(pairs)[:, 2]
        for judge in ("float32", precision)
    ]
    cosines = (exact["images"] * found["images"]).sum(-1)
    return {
        "Least cosine, frames": cosines[:, 0].min(),
        "Least cosine, windows": cosines[:, 1:].min(),
        "Least cosine, texts": (exact["texts"] * found["texts"]).sum(-1).min(),
        "Mean change in P(yes)": np.abs(exact["yes"] - found["yes"]).mean(),
        f"Answers the same to the letter, of {len(views)}": (exact["answers"] == found["answers"]).sum(),
        f"Answers that the reference entails, of {len(views)}": (entailed[0] > 0.5).sum(),
        "Largest change in P(entailment)": np.abs(entailed[0] - entailed[1]).max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path, help="a folder of scenes with a questions.json")
    parser.add_argument("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS)
    arguments = parser.parse_args()
    views = goal_views(arguments.root)
    columns = [agreement(precision, views) for precision in arguments.precisions]
    print("| | " + " | ".join(arguments.precisions) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(f"{column[name]:.4g}" for column in columns) + " |")


if __name__ == "__main__":
    main()
