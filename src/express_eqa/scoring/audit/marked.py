"""A judge against the marks that another gave to real answers."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose
from express_eqa.base.schema import Record
from express_eqa.benchmarks.question import QUESTION_TYPES, Question, Rules, Scale
from express_eqa.benchmarks.row import Row
from express_eqa.benchmarks.tables import read_rows
from express_eqa.scoring.formats import Cell, Number, Table
from express_eqa.scoring.judges.marks import RIGHT, JudgeIdentity
from express_eqa.scoring.statistics import clustered_mean
from express_eqa.text.terms import words


class MarkedAnswer(NamedTuple):
    question: Question
    system: str
    response: str
    mark: int


Outcome = tuple[MarkedAnswer, int | None]
"""With our mark, where the judge gave one."""


class MarkAgreement(Record):
    answers: int
    unjudged: int
    """They count as disagreements, and are in neither mean."""
    agreement: float
    """Per cent, on right (4 or 5) against wrong."""
    interval: tuple[float, float] | None
    """95%, clustered by question."""
    bias: float | None
    """Our mean mark less theirs."""
    ours: float | None
    theirs: float | None


class MarkedAudit(MarkAgreement):
    judge: JudgeIdentity
    scale: Scale
    by_type: dict[str, MarkAgreement]
    by_system: dict[str, MarkAgreement]
    where: MarkAgreement | None
    """The questions that ask where."""
    pairs_separated: int
    """Pairs of systems whose difference under their marks has a 95% interval that excludes zero."""
    pairs_reversed: tuple[tuple[str, str], ...]
    """Those of them that we do not put in the same order, their better one first."""


def is_held_out(key: str) -> bool:
    """Three in ten of all questions, or homes: those on which the local judge is neither fitted nor tuned."""
    return int(hashlib.sha256(key.strip().casefold().encode()).hexdigest(), 16) % 10 < 3


def read_marked(path: Path, scale: Scale | None = None) -> list[MarkedAnswer]:
    """Without `scale`, it is EXPRESS-Bench's if all the question types are, and otherwise OpenEQA's."""
    rows = read_rows(path, "question")
    if not rows:
        raise EqaError(f"{path} holds no marked answers.")
    types = [row.keyword("type") if "type" in row else "unknown" for row in rows]
    named = set(types) - {"unknown"}
    rules = Rules(scale=scale or ("express-bench" if named and named <= set(QUESTION_TYPES) else "openeqa"))
    return [
        _answer(row, str(n), kind, rules) for n, (row, kind) in enumerate(zip(rows, types, strict=True), 1)
    ]


def _answer(row: Row, number: str, kind: str, rules: Rules) -> MarkedAnswer:
    mark = row.number("mark")
    # OpenEQA's files hold 0 and -1 where its judge failed, and its scorer counts them as 1.
    if not mark.is_integer() or not -1 <= mark <= 5:
        raise row.error(f"mark must be a whole number from 1 to 5, not {mark:g}")
    if not row.mentions("response"):
        raise row.error("response is missing")
    question = Question(
        id=row.identifier("id") if "id" in row else number,
        scene_id="",
        trajectory_id=row.text("question"),
        type=kind,
        question=row.text("question"),
        answer=row.text("reference"),
        extra_answers=row.texts("extra_references"),
        start=Pose((0, 0, 0)),
        rules=rules,
    )
    system = row.optional_text("system") or "unknown"
    return MarkedAnswer(question, system, row.optional_text("response") or "", max(int(mark), 1))


def summarise(outcomes: Sequence[Outcome], judge: JudgeIdentity) -> MarkedAudit:
    where = [outcome for outcome in outcomes if "where" in words(outcome[0].question.question)]
    systems = _grouped(outcomes, lambda answer: answer.system)
    orders = [order for pair in combinations(systems.values(), 2) if (order := _order(*pair))]
    return MarkedAudit(
        **dict(_agreement(outcomes)),
        judge=judge,
        scale=judge.scale,
        by_type={k: _agreement(v) for k, v in _grouped(outcomes, lambda a: a.question.type).items()},
        by_system={name: _agreement(group) for name, group in systems.items()},
        where=_agreement(where) if where else None,
        pairs_separated=len(orders),
        pairs_reversed=tuple(pair for pair, kept in orders if not kept),
    )


def _grouped(outcomes: Sequence[Outcome], key: Callable[[MarkedAnswer], str]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome[0])].append(outcome)
    return dict(sorted(groups.items()))


def _agreement(outcomes: Sequence[Outcome]) -> MarkAgreement:
    agreed = [
        (answer.question.question, 100.0 * (ours is not None and (ours >= RIGHT) == (answer.mark >= RIGHT)))
        for answer, ours in outcomes
    ]
    agreement, interval = clustered_mean(agreed, (0, 100))
    both = [(ours, answer.mark) for answer, ours in outcomes if ours is not None]
    return MarkAgreement(
        answers=len(outcomes),
        unjudged=len(outcomes) - len(both),
        agreement=agreement,
        interval=interval,
        bias=fmean(ours - theirs for ours, theirs in both) if both else None,
        ours=fmean(ours for ours, _ in both) if both else None,
        theirs=fmean(theirs for _, theirs in both) if both else None,
    )


def _order(first: Sequence[Outcome], second: Sequence[Outcome]) -> tuple[tuple[str, str], bool] | None:
    """Two systems, their better one first, and whether we agree. None unless their marks separate them."""
    others = {answer.question.id: (answer.mark, ours) for answer, ours in second}
    theirs, lead = [], 0
    for answer, ours in first:
        their_other, our_other = others.get(answer.question.id, (0, None))
        if ours is not None and our_other is not None:
            theirs.append((answer.question.question, float(answer.mark - their_other)))
            lead += ours - our_other
    difference, interval = clustered_mean(theirs, (-4, 4)) if theirs else (0.0, None)
    if interval is None or interval[0] <= 0 <= interval[1]:
        return None
    names = first[0][0].system, second[0][0].system
    return (names if difference > 0 else names[::-1]), difference * lead > 0


def marked_table(audit: MarkedAudit) -> Table:
    def row(name: str, part: MarkAgreement) -> dict[str, Cell]:
        means = {"Our mean": part.ours, "Theirs": part.theirs, "Bias": part.bias}
        return {
            "Answers": name,
            "Count": Number(part.answers),
            "Unjudged": Number(part.unjudged) if audit.unjudged else None,
            "Agreement": Number(part.agreement, 1, part.interval),
            **{k: None if v is None else Number(v, 2, signed=k == "Bias") for k, v in means.items()},
        }

    parts = [("all", audit), *([("asking where", audit.where)] if audit.where else [])]
    notes = ["Agreement is on right (4 or 5) against wrong, in per cent."]
    if audit.pairs_separated:
        kept = audit.pairs_separated - len(audit.pairs_reversed)
        notes.append(
            f"Of {audit.pairs_separated} pairs of systems that their marks separate, {kept} are in order."
        )
        notes += [
            f"They put {better} above {worse}, and we do not." for better, worse in audit.pairs_reversed
        ]
    return Table([row(*part) for part in (*parts, *audit.by_type.items(), *audit.by_system.items())], notes)
