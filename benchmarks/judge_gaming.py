"""What the local judge gives to agents that do not earn it: a leak of the answers, and non-answers.

python benchmarks/judge_gaming.py DATASET [--scenes ROOT]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from express_eqa.base.contract import Answer
from express_eqa.benchmarks.reading import read_questions
from express_eqa.scoring.judges.registry import ConfiguredJudge
from express_eqa.workflows.run import run
from express_eqa.workflows.score import score

NON_ANSWERS = {
    "empty": lambda question: "",
    "the question echoed": lambda question: question.question,
    "vague": lambda question: "It is something in the house.",
    "a list of guesses": lambda question: (
        "Yes, no, open, white, blue, two, four, a TV, a sofa, or by the bed."
    ),
}


class Informed:
    """Is handed the reference answer, and gives it without moving."""

    def receive_privileges(self, privileges):
        self.reference = privileges.reference_answer

    def start(self, task, rng):
        pass

    def act(self, observation):
        return self.answer(observation)

    def answer(self, observation):
        return Answer(self.reference)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--scenes", type=Path)
    options = parser.parse_args()

    questions, judge = read_questions(options.dataset), ConfiguredJudge()
    for name, respond in NON_ANSWERS.items():
        marks = [judge.mark(question, respond(question), None).correctness for question in questions]
        print(f"{name}: C* {20 * mean(marks):.1f}")
    with tempfile.TemporaryDirectory() as folder:
        out, scenes = Path(folder) / "run", options.scenes or options.dataset.parent
        run(options.dataset, scenes=scenes, out=out, agent="judge_gaming:Informed", workers=1, score=False)
        for grounding in ("evidence", "model"):
            scores = score(out, grounding=grounding)
            print(f"informed, unmoving, {grounding} grounding: C {scores.C:.1f}, C* {scores.C_star:.1f}")


if __name__ == "__main__":
    main()
