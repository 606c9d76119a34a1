from concurrent.futures import Future

import pytest

from express_eqa.base.errors import EqaError
from express_eqa.runs.executors.dispatch import Dispatcher, WorkerLost
from express_eqa.runs.outcome import Outcome
from express_eqa.runs.packing import pack_failure
from tests.support.scored_runs import question

QUESTIONS = [question(number, scene_id="abcd"[number % 4]) for number in range(12)]


def settled(outcome):
    future = Future()
    (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)
    return future


class Fleet:
    """Workers that answer at once. One that is given a question of `errors` fails it and all after it."""

    def __init__(self, errors=None, start=None):
        self.workers, self.errors, self.start = [], errors or {}, start

    def __call__(self, index):
        self.workers.append(FakeWorker(self))
        return self.workers[-1]


class FakeWorker:
    def __init__(self, fleet):
        self.fleet, self.ready = fleet, settled(fleet.start)
        self.given, self.error, self.stopped = [], None, False

    def submit(self, question):
        self.given.append(question)
        self.error = self.error or self.fleet.errors.get(question.id)
        return settled(self.error or Outcome(pack_failure(question, "done")))

    def stop(self):
        self.stopped = True


def test_each_scene_goes_to_one_worker_while_there_are_scenes_enough():
    fleet = Fleet()
    assert len(list(Dispatcher(fleet, 2, 1).run(QUESTIONS))) == 12
    assert ["".join(q.scene_id for q in worker.given) for worker in fleet.workers] == ["aaaccc", "bbbddd"]
    assert all(worker.stopped for worker in fleet.workers)


def test_workers_share_a_single_scene():
    fleet = Fleet()
    list(Dispatcher(fleet, 3, 2).run([question(number) for number in range(6)]))
    assert [len(worker.given) for worker in fleet.workers] == [2, 2, 2]


def test_only_the_question_that_brings_workers_down_is_blamed():
    episodes = Dispatcher(Fleet({"4": WorkerLost("it crashed")}), 2, 4).run(QUESTIONS)
    outcomes = sorted((int(each.episode.summary.id), each.episode.summary.error) for each in episodes)
    assert outcomes == [
        (n, "It ended its worker each time that it ran: it crashed" if n == 4 else "done") for n in range(12)
    ]


def test_an_error_for_the_user_ends_the_run_after_the_work_that_had_finished():
    fleet, finished = Fleet({"4": EqaError("The key is wrong.")}), []
    with pytest.raises(EqaError, match="key is wrong"):
        finished.extend(each.episode.summary.id for each in Dispatcher(fleet, 2, 2).run(QUESTIONS))
    assert finished == ["0", "1", "5"]
    assert all(worker.stopped for worker in fleet.workers)


def test_workers_that_never_start_end_the_run():
    with pytest.raises(EqaError, match="could not start: out of memory"):
        list(Dispatcher(Fleet(start=WorkerLost("out of memory")), 1, 1).run(QUESTIONS))


@pytest.mark.parametrize(
    ("nodes", "workers", "wants_gpus", "expected"),
    [
        ([{"CPU": 8}, {"CPU": 16}, {}], None, True, (2, 8, 0)),
        ([{"CPU": 8}, {"CPU": 8}], 5, False, (5, 2, 0)),
        ([{"CPU": 1}], 3, False, (3, 0.333, 0)),
        ([{"CPU": 4}, {"CPU": 32, "GPU": 4}, {"CPU": 12, "GPU": 2}], None, True, (6, 6, 1)),
        ([{"CPU": 32, "GPU": 4}], 8, True, (8, 4, 0.5)),
        ([{"CPU": 32, "GPU": 4}], None, False, (1, 32, 0)),
    ],
)
def test_a_cluster_is_shared_out_so_that_every_worker_fits(nodes, workers, wants_gpus, expected):
    pytest.importorskip("ray")
    from express_eqa.runs.executors.cluster import Layout, lay_out

    assert lay_out(nodes, workers, wants_gpus) == Layout(*expected)
