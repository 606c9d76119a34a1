"""The one way of answering that every agent shares."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
from scipy import ndimage

from express_eqa.base.contract import Task
from express_eqa.base.geometry import Rgb
from express_eqa.base.regions import UNKNOWN_REGION
from express_eqa.models.protocols import ChatModel, Models
from express_eqa.perception import prompts
from express_eqa.perception.inquiry import Inquiry
from express_eqa.perception.rephrasing import StateQuestion, about_the_picture, state_question
from express_eqa.perception.windows import PATCHES, enlarged
from express_eqa.text.phrases import with_article

_PADDING_CHOICE = "do not choose this option"
_PLAIN_TO_SEE, _LIKELY, _EDGE = 0.5, -1.5, 1.5
"""Log odds: of a match that needs no second opinion, of one worth naming, and from a peak to its edge."""
_SMALLEST_CROP = 0.4
_CROP_MARGIN = 1.3


def answer_plainly(task: Task, model: ChatModel, views: Sequence[Rgb], preface: str = "") -> str:
    """The question as it was asked, put to the model with the views. For multiple choice, a choice's text."""
    if not task.choices:
        return model.generate(preface + prompts.ANSWER.format(question=task.question), views).strip()
    choices = [choice for choice in task.choices if _PADDING_CHOICE not in choice.lower()] or task.choices
    prompt = prompts.ANSWER_CHOICE.format(question=task.question, options=prompts.lettered(choices))
    odds = model.choose(preface + prompt, list(ascii_uppercase[: len(choices)]), views)
    return choices[int(np.argmax(odds))]


def answer_guided(inquiry: Inquiry, models: Models, views: Sequence[Rgb]) -> str:
    """For small models: a simpler question about the picture, and a close crop for a yes or a no.

    Where a single view is needed, it is the last.
    """
    model, reading, rgb = models.chat("answer"), inquiry.reading, views[-1]
    if reading.asks_which_room and (region := inquiry.region_of(rgb)) != UNKNOWN_REGION:
        return f"The {region}."
    if reading.purpose:
        odds = {thing: inquiry.odds_of(thing, rgb).max() + prior for thing, prior in inquiry.means.items()}
        if odds and max(odds.values()) >= _LIKELY:
            return f"You can use the {max(odds, key=lambda thing: odds[thing])}."
        return model.generate(prompts.ANSWER_MEANS.format(question=reading.purpose), views).strip()
    if reading.subject and (state := state_question(reading.question)):
        return _state(state, reading.subject, models, _close_crop(rgb, inquiry))
    if reading.subject and reading.may_be_absent:
        return "Yes." if _is_there(reading.subject, inquiry, model, rgb) else "No."
    prompt = prompts.ANSWER_PLACE if reading.asks_where else prompts.ANSWER
    return model.generate(prompt.format(question=about_the_picture(reading.question)), views).strip()


def _is_there(subject: str, inquiry: Inquiry, model: ChatModel, rgb: Rgb) -> bool:
    if inquiry.odds_of(subject, rgb).max() >= _PLAIN_TO_SEE:
        return True
    prompt = prompts.SUBJECT_IN_VIEW.format(subject=with_article(subject))
    return model.choose(prompt, ["Yes", "No"], [_close_crop(rgb, inquiry)])[0] >= 0.5


def _state(asked: StateQuestion, subject: str, models: Models, crop: Rgb) -> str:
    first, second = asked.states
    if first in prompts.STATE_PHOTOS:
        # The embedding tells open from shut better than a small chat model, which tells lit from dark better.
        embedding = models.embedding()
        photos = [prompts.STATE_PHOTOS[state].format(thing=subject) for state in asked.states]
        odds = (embedding.embed_texts(photos) @ embedding.embed_image(crop)[0]).tolist()
    else:
        prompt = prompts.WHICH_STATE.format(subject=subject, first=first, second=second)
        odds = models.chat("answer").choose(prompt, [first.title(), second.title()], [crop])
    seen = asked.states[int(np.argmax(odds))]
    if asked.yes_means is None:
        return f"It is {seen}."
    return f"{'Yes' if seen == asked.yes_means else 'No'}, it is {seen}."


def _close_crop(rgb: Rgb, inquiry: Inquiry) -> Rgb:
    """The square round the patches that best match the target, enlarged to the frame's size."""
    odds = inquiry.target_odds(rgb)
    labels, _ = ndimage.label(odds >= odds.max() - _EDGE, np.ones((3, 3)))
    best = np.argwhere(labels == labels.flat[odds.argmax()])[:, ::-1]
    low, high = best.min(axis=0) / PATCHES, (best.max(axis=0) + 1) / PATCHES
    side = min(max((high - low).max() * _CROP_MARGIN, _SMALLEST_CROP), 1)
    corner = np.clip((low + high - side) / 2, 0, 1 - side)
    return enlarged(rgb, (corner[0], corner[1], corner[0] + side, corner[1] + side))
