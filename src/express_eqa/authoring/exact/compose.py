"""Choosing a balanced set of an annotated scene's questions, and giving each a start and a goal."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from express_eqa.authoring.exact import appearance, knowledge, placement, presence
from express_eqa.authoring.exact.draft import Draft
from express_eqa.authoring.exact.home import Home
from express_eqa.authoring.exact.inference import completed
from express_eqa.authoring.trajectories import Pair, Trajectory, starts_for, walk
from express_eqa.authoring.viewpoints import PROBE, Target, Viewpoints
from express_eqa.base.geometry import Box, Pose
from express_eqa.benchmarks.question import QUESTION_TYPES
from express_eqa.world.annotations import Annotations
from express_eqa.world.simulator import Simulator
from express_eqa.world.visibility import box_pixels

_Form = Callable[[Home], Iterator[Draft]]

_FORMS: dict[str, tuple[_Form, ...]] = {
    "state": (appearance.states,),
    "existence": (presence.things_on, presence.things_above, presence.things_beside),
    "attribute": (appearance.colours, appearance.floors),
    "object": (placement.objects_on, placement.objects_above, placement.objects_beside),
    "location": (
        placement.places_on_furniture,
        placement.places_on_wall,
        placement.places_on_floor,
        placement.rooms,
    ),
    "counting": (presence.counts_in_room, presence.counts_at_furniture),
    "knowledge": (knowledge.uses,),
}
_WALKS = 5
_SAME_ROOM_CHANCE = 0.1


def compose_questions(
    simulator: Simulator, annotations: Annotations, rng: np.random.Generator
) -> Iterator[tuple[Pair, Trajectory]]:
    """Questions of each of the seven types in turn, until the scene has no more to ask.

    Where the annotations show several storeys, every second question starts on another than its goal's.
    """
    composer = _Composer(simulator, Home(completed(annotations)), rng)
    types = list(QUESTION_TYPES)
    while types:
        for kind in list(types):
            if composed := composer.next_of(kind):
                yield composed
            else:
                types.remove(kind)


class _Composer:
    def __init__(self, simulator: Simulator, home: Home, rng: np.random.Generator) -> None:
        self._simulator = simulator
        self._viewpoints = Viewpoints(simulator)
        self._home = home
        self._rng = rng
        self._drafts = {
            kind: [(form, draft) for form in forms for draft in form(home)] for kind, forms in _FORMS.items()
        }
        self._facts_used: Counter[tuple[str, str]] = Counter()
        self._objects_used: Counter[int] = Counter()

    def next_of(self, kind: str) -> tuple[Pair, Trajectory] | None:
        for form, draft in self._in_order_of_preference(kind):
            self._drafts[kind].remove((form, draft))
            evidence = draft.evidence or draft.target.evidence
            if trajectory := self._stage(draft.target, evidence):
                self._note_asked(kind, draft)
                provenance = f"annotations: {form.__name__.replace('_', ' ')}"
                return Pair(kind, *draft.phrase(self._rng), provenance, evidence), trajectory
        return None

    def _in_order_of_preference(self, kind: str) -> list[tuple[_Form, Draft]]:
        """The answer is drawn before the question, so that a common answer comes up no more often."""
        facts = sorted({draft.fact for _, draft in self._drafts[kind]})
        rank = {fact: self._facts_used[kind, fact] + self._rng.random() for fact in facts}

        def preference(draft: Draft) -> tuple[float, float]:
            return rank[draft.fact], sum(
                self._objects_used[each] for each in draft.about[:1]
            ) + self._rng.random()

        return sorted(self._drafts[kind], key=lambda entry: preference(entry[1]))

    def _note_asked(self, kind: str, asked: Draft) -> None:
        self._facts_used[kind, asked.fact] += 1
        self._objects_used.update(asked.about)
        if asked.about:
            self._drafts[kind] = [
                (form, draft)
                for form, draft in self._drafts[kind]
                if (draft.about, draft.fact) != (asked.about, asked.fact)
            ]

    def _stage(self, target: Target, evidence: tuple[Box, ...]) -> Trajectory | None:
        view = self._viewpoints.best(target)
        if view is None:
            return None
        other_floor = self._home.other_floor(target.room) if self._facts_used.total() % 2 else None
        # A walk ends near the view, not on it, so each is judged where it ends.
        for start in itertools.islice(self._starts(view, target.room, evidence, other_floor), _WALKS):
            trajectory = walk(self._simulator.navmesh, start, view)
            if trajectory and self._viewpoints.clarity(target, trajectory.goal):
                return trajectory
        return None

    def _starts(
        self, view: Pose, room: int | None, evidence: tuple[Box, ...], other_floor: float | None
    ) -> Iterator[Pose]:
        """Starts from which none of the evidence shows, mostly in other rooms."""
        for start in starts_for(self._simulator, view.position, self._rng, other_floor):
            start_room = self._viewpoints.room_at(start.position)
            if self._home.label(start_room) == "staircase":
                continue
            same_room = room is not None and start_room == room
            if same_room and self._rng.random() > _SAME_ROOM_CHANCE:
                continue
            depth = self._simulator.render(start, PROBE).depth
            if not any(box_pixels(depth, start, PROBE, evidence)):
                yield start
