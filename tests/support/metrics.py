"""Metrics and a judge as a user would write them."""

from pydantic import BaseModel

from express_eqa.scoring.judges.marks import Mark


class AnswerLength:
    label, meaning, decimals, version = "Length", "Characters in the response", 1, "3"

    class Settings(BaseModel):
        scale: float = 1.0

    def __init__(self, settings):
        self.scale = settings.scale

    def measure(self, episode):
        return None if episode.summary.failed else self.scale * len(episode.summary.response)


class Measuring:
    """A metric object, from a function and any attributes."""

    def __init__(self, measure, **attributes):
        vars(self).update(attributes, measure=measure)


class Lenient:
    """A judge for tests of what comes after judging."""

    def mark(self, question, response, frame):
        return Mark(1 if response == "Red." else 5, grounding=1)
