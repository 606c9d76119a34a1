"""What the local models cost at each precision, and how closely each follows float32.

python benchmarks/models.py speed
python benchmarks/models.py agreement ../shared/data/small-house
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from express_eqa.base.geometry import Rgb
from express_eqa.base.regions import REGIONS
from express_eqa.benchmarks.question import Question
from express_eqa.benchmarks.reading import read_questions
from express_eqa.models.hub import ModelHub
from express_eqa.models.settings import ModelSettings
from express_eqa.world.locate import locate_scene
from express_eqa.world.simulator import Simulator

PRECISIONS = ["float32", "bfloat16", "int8"]
WINDOWS = [(x / 5, y / 5, x / 5 + 0.2, y / 5 + 0.2) for x in range(5) for y in range(5)]
YES_NO = ["Yes", "No"]
REPEATS = 5


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def speed(precision: str) -> dict[str, float]:
    """Median seconds a call, with the cache off."""
    hub = ModelHub(ModelSettings(precision=precision, cache=False))
    hub.check(["answer", "embedding", "entailment"])
    chat, embedding, entailment = hub.chat("answer"), hub.embedding(), hub.entailment()
    frames = np.random.default_rng(0).integers(0, 256, (REPEATS + 1, 512, 512, 3), dtype=np.uint8)
    calls: dict[str, Callable[[int], object]] = {
        "SigLIP, a frame and 25 windows": lambda i: embedding.embed_image(frames[i], WINDOWS),
        "SigLIP, a text": lambda i: embedding.embed_texts([f"a photo of a {REGIONS[i]}"]),
        "SmolVLM2, yes or no on a new frame": lambda i: chat.choose("Is it dark?", YES_NO, [frames[i]]),
        "SmolVLM2, another prompt on that frame": lambda i: chat.choose(
            f"Does this picture show a {REGIONS[i]}? Answer yes or no.", YES_NO, [frames[i]]
        ),
        "SmolVLM2, 20 tokens about that frame": lambda i: chat.generate(
            "Describe this picture in detail.", [frames[i]], max_tokens=20
        ),
        "BART, a pair": lambda i: entailment.infer(
            [
                (
                    "Where did I leave my bag? It is in the hall.",
                    f"Where did I leave my bag? In the {REGIONS[i]}.",
                )
            ]
        ),
    }
    first = sum(seconds(partial(call, 0)) for call in calls.values())
    costs = {
        name: median(seconds(partial(call, i + 1)) for i in range(REPEATS)) for name, call in calls.items()
    }
    return costs | {"Loading all three, and the first call of each kind": first}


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
    parser.add_argument("measure", choices=["speed", "agreement"])
    parser.add_argument("root", type=Path, nargs="?", help="a folder of scenes with a questions.json")
    parser.add_argument("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS)
    arguments = parser.parse_args()
    if arguments.measure == "agreement" and arguments.root is None:
        parser.error("agreement needs a folder of scenes")
    measure = speed if arguments.measure == "speed" else partial(agreement, views=goal_views(arguments.root))
    columns = [measure(precision) for precision in arguments.precisions]
    print("| | " + " | ".join(arguments.precisions) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(f"{column[name]:.4g}" for column in columns) + " |")


if __name__ == "__main__":
    main()
