"""Baselines that are shown the goal or the way to it. Every table marks them."""

from express_eqa.agents.answering import answer_plainly
from express_eqa.agents.observer import Answerer
from express_eqa.agents.observer_settings import AnswerSettings, RecordingSettings
from express_eqa.base.contract import Answer, Move, Observation, Privileges, Trace
from express_eqa.perception import prompts


class _Privileged(Answerer):
    def receive_privileges(self, privileges: Privileges) -> None:
        if privileges.goal is None:
            raise ValueError("this baseline needs a goal pose, and the question has none")
        self._goal = privileges.goal
        self._recorded_frames = privileges.recorded_frames

    def act(self, observation: Observation) -> Move | Answer:
        return self.answer(observation)


class GoalView(_Privileged):
    """The ceiling for exploring: walks straight to the goal and answers from there."""

    Settings = AnswerSettings
    _has_walked = False

    def act(self, observation: Observation) -> Move | Answer:
        if self._has_walked:
            return self.answer(observation)
        self._has_walked = True
        return Move(self._goal.position, self._goal.yaw, Trace("goal", "Walking to the given goal."))


class MultiFrame(_Privileged):
    """A vision model answers from several frames of the recorded trajectory."""

    Settings = RecordingSettings
    explores = False

    def answer(self, observation: Observation) -> Answer:
        frames = self._recorded_frames(self.settings.recorded_frames)
        text = self.answer_from(frames)
        return Answer(text, Trace("answer", f"Answering from {len(frames)} recorded frames."))


class Socratic(_Privileged):
    """A vision model captions frames of the recorded trajectory, and the answer comes from the captions."""

    Settings = RecordingSettings
    explores = False
    unread_settings = ("answering",)

    @staticmethod
    def roles(settings: object) -> tuple[str, ...]:
        return "perception", "answer"

    def answer(self, observation: Observation) -> Answer:
        captions = [
            self.models.chat("perception").generate(prompts.CAPTION, [frame], max_tokens=32).strip()
            for frame in self._recorded_frames(self.settings.recorded_frames)
        ]
        preface = prompts.CAPTIONS_PREFACE.format(captions="\n".join(captions))
        text = answer_plainly(self.task, self.models.chat("answer"), [], preface)
        return Answer(text, Trace("answer", f"Answering from {len(captions)} captions."))
