"""Common knowledge that a small model lacks: the things in homes, where they are kept and what they are for.

It is a help, not a limit: a thing that is not listed is searched for by its name all the same.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass
from importlib import resources

from express_eqa.perception.plan import Target
from express_eqa.text.phrases import singular


@dataclass(frozen=True)
class Kind:
    names: tuple[str, ...]
    rooms: tuple[str, ...]
    """Region labels, the likeliest first."""
    place: str
    """Where it usually is: on the `floor`, on `top` of furniture, on a `wall` or on the `ceiling`."""
    uses: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.names[0]


def _read() -> tuple[Kind, ...]:
    lines = resources.files(__package__).joinpath("household.tsv").read_text("utf-8").splitlines()
    return tuple(
        Kind(
            tuple(row["names"].split("/")),
            tuple(row["rooms"].split(",")),
            row["place"],
            tuple(filter(None, (row["uses"] or "").split("; "))),
        )
        for row in csv.DictReader(lines, delimiter="\t")
    )


KINDS = _read()
KIND_NAMED = {name: kind for kind in KINDS for name in kind.names}
_LIKELIHOODS = (1.0, 0.7, 0.6, 0.5)


def kind_of(name: str) -> Kind | None:
    name = name.lower()
    return KIND_NAMED.get(name) or KIND_NAMED.get(singular(name))


def usual_name(name: str) -> str:
    """The name by which an embedding knows a thing best: "sofa" for "settee"."""
    kind = kind_of(name)
    return kind.name if kind else name.lower()


def usual_rooms(target: Target) -> dict[str, float]:
    """From 0 to 1, how well each kind of room would do for a target, the best first."""
    if target.room:
        return {target.room: 1.0}
    totals: defaultdict[str, float] = defaultdict(float)
    for name in (target.name, target.room_thing, *(mark.name for mark in target.landmarks)):
        kind = kind_of(name or "")
        for room, likelihood in zip(kind.rooms if kind else (), _LIKELIHOODS, strict=False):
            # A thing that is kept in one room only says more than one that may be anywhere.
            totals[room] += likelihood / len(kind.rooms if kind else "")
    best = max(totals.values(), default=1)
    rooms = {room: total / best for room, total in totals.items()}
    for kind in filter(None, map(kind_of, target.alternatives)):
        rooms.setdefault(kind.rooms[0], _LIKELIHOODS[2])
    return dict(sorted(rooms.items(), key=lambda item: -item[1]))
