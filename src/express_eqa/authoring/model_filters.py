"""The automatic filters that put a model-written question to a model."""

from collections.abc import Callable, Sequence

from express_eqa.authoring.build_folder import Candidate, Rejection
from express_eqa.authoring.model_writer import Sighting
from express_eqa.authoring.regions import names_region, with_region
from express_eqa.authoring.sightseeing import shows_elsewhere
from express_eqa.base.geometry import Pose, Rgb
from express_eqa.benchmarks.question import Question
from express_eqa.models.protocols import ChatModel, ModelFailure, ServerFailure
from express_eqa.scoring.judges.marks import RIGHT, Judge
from express_eqa.text.terms import names, read_terms
from express_eqa.text.verdicts import verdicts
from express_eqa.world.simulator import Simulator

_ANSWER = "{question} Answer briefly."
_BLIND = "Guess, without seeing the home. {question}"
_IN_VIEW = "Is there a {thing} in this image? Reply Yes or No."
_YES_NO = ("Yes", "No")
_SURE = 0.9
"""A blind guess between yes and no is right half the time, so only a confident one counts."""
_MOST_RIVALS = 3


class ModelFilters:
    """For one scene. `tour` is a set of views that covers it, and `sight` says what one of them shows."""

    def __init__(
        self,
        simulator: Simulator,
        model: ChatModel,
        judge: Judge,
        tour: Sequence[Pose],
        sight: Callable[[Pose], Sighting],
    ) -> None:
        self._simulator = simulator
        self._model = model
        self._judge = judge
        self._tour = tour
        self._sight = sight

    def apply(self, question: Question, goal: Pose, thing: str) -> Candidate:
        """`thing` is what the question was written about."""
        try:
            if rejection := self._not_answerable(question, goal, thing) or self._guessable(question):
                return Candidate(question=question, rejection=rejection)
            return self._unambiguous(question, goal, thing)
        except ServerFailure:
            raise
        except ModelFailure as failure:
            rejection = Rejection(
                filter="not answerable", reason=f"the model gave no usable reply: {failure}"
            )
            return Candidate(question=question, rejection=rejection)

    def shows(self, view: Rgb, thing: str) -> bool:
        return self._model.choose(_IN_VIEW.format(thing=thing), _YES_NO, [view])[0] >= 0.5

    def _not_answerable(self, question: Question, goal: Pose, thing: str) -> Rejection | None:
        view = self._view(goal)
        # Writers invent things. In a question of existence or need, the words may name what is absent.
        claimed = [] if question.type == "existence" else names(read_terms(question.answer), "thing")
        for name in dict.fromkeys([thing, *claimed]):
            if not self.shows(view, name):
                return Rejection(filter="not answerable", reason=f"the goal view shows no {name}")
        response = self._answer(question, view)
        if not self._agrees(question, response):
            return Rejection(
                filter="not answerable", reason=f"asked again at the goal, the model says {response!r}"
            )
        return None

    def _guessable(self, question: Question) -> Rejection | None:
        prompt = _BLIND.format(question=question.question)
        if len(verdict := verdicts(question.answer)) == 1:
            side = 0 if True in verdict else 1
            guess = _YES_NO[side]
            right = self._model.choose(f"{prompt} Reply Yes or No.", _YES_NO)[side] >= _SURE
        else:
            guess = self._model.generate(_ANSWER.format(question=prompt), max_tokens=32)
            right = self._agrees(question, guess)
        reason = f"with no picture, the model says {guess!r}"
        return Rejection(filter="answerable without looking", reason=reason) if right else None

    def _unambiguous(self, question: Question, goal: Pose, thing: str) -> Candidate:
        elsewhere = [
            pose
            for pose in self._tour
            if thing in self._sight(pose).things and shows_elsewhere(self._simulator, goal, pose)
        ]
        answers = {
            pose: self._answer(question, self._view(pose))
            for pose in elsewhere[:_MOST_RIVALS]
            if self.shows(self._view(pose), thing)
        }
        # A second set of the things adds to a count, even where it is as large as the first.
        rivals = [
            pose
            for pose, answer in answers.items()
            if question.type == "counting" or not self._agrees(question, answer)
        ]
        if not rivals:
            return Candidate(question=question)
        room, rooms = self._sight(goal).room, [self._sight(pose).room for pose in rivals]
        found = f"another {thing}, in the {rooms[0] or 'scene'}, gives the answer {answers[rivals[0]]!r}"
        if room is None or None in rooms or room in rooms or room in question.answer.lower():
            return Candidate(question=question, rejection=Rejection(filter="ambiguous", reason=found))
        if names_region(question.question):
            return Candidate(question=question)
        reworded = question.model_copy(update={"question": with_region(question.question, room)})
        return Candidate(question=reworded, note=f"named the {room}, because {found}")

    def _view(self, pose: Pose) -> Rgb:
        return self._simulator.render(pose).rgb

    def _answer(self, question: Question, view: Rgb) -> str:
        return self._model.generate(_ANSWER.format(question=question.question), [view], max_tokens=32).strip()

    def _agrees(self, question: Question, response: str) -> bool:
        return self._judge.mark(question, response, None).correctness >= RIGHT
