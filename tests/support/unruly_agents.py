"""Half-written agents. A question that is a verb of `Unruly` makes it misbehave so."""

import ctypes
import os
import time

from benchmarks.scripted_agent import Wanderer


class Unruly(Wanderer):
    def answer(self, observation):
        getattr(self, self.task.question.split()[0], lambda: None)()
        return super().answer(observation)

    def segfault(self):
        ctypes.string_at(0)

    def exit(self):
        os._exit(0)

    def hang(self):
        while True:
            time.sleep(0.01)

    def chdir(self):
        os.chdir(self.task.question.partition(" ")[2])

    def fail(self):
        raise KeyError(self.task.question)
