"""An agent as a user of the first release wrote it."""

from express_eqa import Answer, Move


class Mine:
    def __init__(self, models, settings):
        self.model, self.settings = models.chat("answer"), settings

    def start(self, task, rng):
        self.task, self.rng = task, rng

    def act(self, observation):
        turn = self.rng.random() * self.settings.frontiers.max_move * self.settings.scout.step_cost
        return Move(observation.pose.position, turn / self.settings.visits.looks)

    def answer(self, observation):
        return Answer(f"{self.settings.answering}: {self.model.generate(self.task.question)}")
