"""A judge that needs no model."""

import re

from pydantic import BaseModel

from express_eqa import Mark, Question


class OverlapJudge:
    """Marks from 1 to 5 by the share of the reference's words that the response has."""

    version = "1"

    class Settings(BaseModel):
        ignored: tuple[str, ...] = ("a", "an", "the", "is", "are", "it")

    def __init__(self, settings: Settings) -> None:
        self.ignored = set(settings.ignored)

    def mark(self, question: Question, response: str, frame: object) -> Mark:
        wanted, given = (set(re.findall(r"\w+", text.lower())) for text in (question.answer, response))
        wanted -= self.ignored
        found = len(wanted & given)
        return Mark(1 + round(4 * found / max(len(wanted), 1)), f"It has {found} of {len(wanted)} words.")
