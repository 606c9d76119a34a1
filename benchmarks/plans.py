"""How often each way of reading a question gets its action, its subject and its room, on real questions.

    python benchmarks/plans.py ../shared/data/questions [--model-questions 30]

`plan_labels.csv` holds model-made labels for 210 questions of EXPRESS-Bench, OpenEQA (HM3D) and HM-EQA,
by their place in each file. They were made without sight of any reader's output.
The last column is about needs: whether the reference answer names the first thing looked for.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np

from express_eqa.agents.scout import prompts
from express_eqa.base.contract import Task
from express_eqa.models.hub import ModelHub
from express_eqa.models.protocols import ModelFailure
from express_eqa.perception.grammar.mentions import find_mentions, tokenise
from express_eqa.perception.household import usual_name
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.plan import Plan
from express_eqa.perception.planner import normalised, plan_question


def labelled(folder):
    with (folder / "hm-eqa" / "questions.csv").open(encoding="utf-8") as file:
        sets = {"hm-eqa": list(csv.DictReader(file))}
    for name, path in (("express-bench", "express-bench.json"), ("open-eqa", "open-eqa/open-eqa-v0.json")):
        sets[name] = json.loads((folder / path).read_text(encoding="utf-8"))
    with Path(__file__).with_name("plan_labels.csv").open(encoding="utf-8") as file:
        return [sets[row["set"]][int(row["index"])] | row for row in csv.DictReader(file)]


def parts(plan):
    return plan.action, plan.targets[0].name, plan.targets[0].room


def by_model(question, hub):
    try:
        return parts(
            normalised(hub.chat("ranking").parse(prompts.plan(Task(question)), Plan, max_tokens=200))
        )
    except ModelFailure:
        return "", "?", "?"


def by_fine_eqa(question, hub):
    inquiry = Inquiry(question, hub.chat("ranking"), hub.embedding())
    return None, next(iter(inquiry.means), inquiry.reading.subject), inquiry.reading.named_region


def row_of(title, rows, readings):
    marks, needs = [], []
    for row, (action, name, room) in zip(rows, readings, strict=True):
        if row["action"] == "suggest":
            named = {
                usual_name(m.name)
                for m in find_mentions(tokenise(f"the {row['answer']}"))
                if m.kind == "thing"
            }
            needs += [usual_name(name or "") in named] * bool(named)
        subject = row["action"] == "suggest" or (
            row["subject"] in (name or "") if row["subject"] else not name
        )
        marks.append(
            (np.nan if action is None else action == row["action"], subject, (room or "") == row["room"])
        )
    cells = ["" if np.isnan(share) else f"{100 * share:.0f}" for share in np.mean(marks, axis=0)]
    return f"| {title} | {len(rows)} | {' | '.join(cells)} | {sum(needs)} of {len(needs)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--model-questions", type=int, default=30, help="The small model takes seconds a plan."
    )
    options = parser.parse_args()
    hub, rows = ModelHub(), labelled(options.folder)
    print("| Reader | Questions | Action (%) | Subject (%) | Room (%) | Needs |\n|---|---|---|---|---|---|")
    print(
        row_of("The scout's", rows, [parts(plan_question(row["question"], hub)) for row in rows]), flush=True
    )
    print(row_of("Fine-EQA's", rows, [by_fine_eqa(row["question"], hub) for row in rows]), flush=True)
    if some := rows[:: len(rows) // max(options.model_questions, 1)][: options.model_questions]:
        print(row_of("The default chat model", some, [by_model(row["question"], hub) for row in some]))


if __name__ == "__main__":
    main()
