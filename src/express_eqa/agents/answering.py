"""The one way of answering that every agent shares."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from express_eqa.base.contract import Task
from express_eqa.base.geometry import Rgb
from express_eqa.models.protocols import ChatModel, Models
from express_eqa.perception import prompts
from express_eqa.perception.colours import basic_name
from express_eqa.perception.comparison import compare, yes_or_no
from express_eqa.perception.inspection import Inspection
from express_eqa.perception.plan import OPPOSITE, Plan, State, Target
from express_eqa.perception.planner import plan_question
from express_eqa.perception.recogniser import Recogniser
from express_eqa.perception.sighting import Sighting
from express_eqa.perception.whereabouts import whereabouts
from express_eqa.text.terms import names, read_terms
from express_eqa.text.verdicts import verdicts

ANSWER_VIEW = "Answer view"
"""The title of a trace's picture that an answer rests on, where that is not the present view."""
_LAST_FRAME = 3.0
_LOOKED_AT_CLOSER = ("locate", "suggest")
"""The other actions gain nothing by it."""


def answer_plainly(task: Task, model: ChatModel, views: Sequence[Rgb], preface: str = "") -> str:
    """The question as it was asked, put to the model with the views. For multiple choice, a choice's text."""
    if not task.choices:
        return model.generate(preface + prompts.ANSWER.format(question=task.question), views).strip()
    prompt = prompts.ANSWER_CHOICE.format(question=task.question, options=prompts.lettered(task.choices))
    odds = model.choose(preface + prompt, list(ascii_uppercase[: len(task.choices)]), views)
    return task.choices[int(np.argmax(odds))]


def answer_from_frames(task: Task, models: Models, frames: Sequence[Rgb]) -> str:
    """Guided answering with no memory. It takes the last frame, unless another shows a target far better."""
    plan, recogniser = plan_question(task.question, models), Recogniser(models.embedding())
    views = [recogniser.look(rgb) for rgb in frames]

    def best_sighting(target: Target) -> Sighting:
        sightings = [Sighting(target, view, recogniser) for view in views]
        if len(views) == 1 or not target.name:
            return sightings[-1]
        return max(sightings, key=lambda each: each.odds.max() + _LAST_FRAME * (each is sightings[-1]))

    return answer_guided(task, plan, list(map(best_sighting, plan.targets)), models)


def answer_guided(
    task: Task, plan: Plan, sightings: Sequence[Sighting], models: Models, total: int | None = None
) -> str:
    """For small models: each kind of question goes to what can answer it. `total` is a count already made."""
    if total is None and plan.action in _LOOKED_AT_CLOSER:
        sightings = [sighting.closer() for sighting in sightings]
    if total is not None:
        text = _count(plan, total)
    elif plan.action == "count" and plan.state and (plan.whole_home or plan.combine == "sum"):
        text = _count(plan, _in_state(plan, plan.state, sightings, models))
    elif plan.action == "state" and plan.state and (plan.whole_home or plan.combine == "any"):
        text = _all_or_any(plan, plan.state, _in_state(plan, plan.state, sightings, models), len(sightings))
    elif len(sightings) > 1 and plan.combine == "sum":
        text = _count(plan, sum(Inspection(plan, sighting, models).count() for sighting in sightings))
    elif len(sightings) > 1:
        text = compare(plan, sightings, models)
    else:
        text = _answer_one(plan, sightings[0], models)
    return _nearest_choice(text, task.choices, models) if task.choices else text


def _answer_one(plan: Plan, sighting: Sighting, models: Models) -> str:
    inspection = Inspection(plan, sighting, models)
    if plan.action == "state" and plan.state:
        seen = plan.state if inspection.state_odds(plan.state) > 0 else OPPOSITE[plan.state]
        return f"{yes_or_no(seen == plan.state)}, it is {seen}." if plan.yes_or_no else f"It is {seen}."
    if plan.action == "check":
        return f"{yes_or_no(inspection.presence() > 0)}."
    if plan.action == "locate" and (sighting.target.name or sighting.target.colour):
        return whereabouts(sighting, models.chat("answer"))
    if plan.action == "count":
        return _count(plan, inspection.count())
    if plan.action == "colour" and plan.traits and plan.yes_or_no:
        colour = basic_name(inspection.colour())
        return f"{yes_or_no(colour in map(basic_name, plan.traits))}, it is {colour}."
    answerers = {"colour": inspection.colour, "identify": inspection.identity, "suggest": inspection.means}
    return answerers.get(plan.action, inspection.describe)()


def _in_state(plan: Plan, state: State, sightings: Sequence[Sighting], models: Models) -> int:
    return sum(Inspection(plan, sighting, models).state_odds(state) > 0 for sighting in sightings)


def _all_or_any(plan: Plan, state: State, count: int, found: int) -> str:
    if not found:
        return f"I found no {plan.targets[0].name or 'such thing'}."
    verdict = yes_or_no(count > 0 if plan.combine == "any" else count == found)
    # Where they differ, those that decide the answer are named.
    if not count or (plan.combine != "any" and count < found):
        count, state = found - count, OPPOSITE[state]
    return f"{verdict}, {count} of the {found} that I found {'is' if count == 1 else 'are'} {state}."


def _count(plan: Plan, count: int) -> str:
    if plan.enough is None:
        return f"{count}."
    return f"{yes_or_no(count >= plan.enough)}, there {'is' if count == 1 else 'are'} {count}."


def _nearest_choice(answer: str, choices: Sequence[str], models: Models) -> str:
    """A small model picks letters badly, so its own answer is matched to the choices."""

    def facts(text: str) -> set[object]:
        terms = read_terms(text)
        return {
            *verdicts(text),
            *names(terms, "number", "colour", "state", "room", "thing", "shape", "material"),
        }

    vectors = models.sentences().embed_texts([answer, *choices])
    shared = [len(facts(answer) & facts(choice)) / (len(facts(choice)) + 1) for choice in choices]
    return choices[int(np.argmax(vectors[1:] @ vectors[0] + shared))]
