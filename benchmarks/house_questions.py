"""Over many generated houses: can everything be reached, and how often is a guess right?

python benchmarks/house_questions.py --out runs/houses50
"""

import argparse
import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import shapely

from express_eqa.benchmarks.reading import read_questions
from express_eqa.text.terms import read_terms, states
from express_eqa.text.verdicts import verdicts
from express_eqa.workflows.houses import make_houses
from express_eqa.world.annotations import annotations_path, read_annotations
from express_eqa.world.locate import locate_scene
from express_eqa.world.navmesh.mesh import NavMesh


def count_unreachable(root, scene_id, questions):
    """Pairs tried and pairs without a route, from every start to every goal and into every room."""
    files = locate_scene(root, scene_id)
    navmesh = NavMesh.load(files.navmesh)
    rooms = read_annotations(annotations_path(files.mesh)).rooms
    ends = [question.goal.position for question in questions] + [point_in(room, navmesh) for room in rooms]
    routes = [end and navmesh.distance(q.start.position, end) < math.inf for q in questions for end in ends]
    return len(routes), sum(not route for route in routes)


def point_in(room, navmesh):
    """A floor point well inside the room, on the island that covers most of it. None if it has none."""
    inside = shapely.Polygon(room.outline).buffer(-0.3)
    x0, z0, x1, z1 = inside.bounds
    grid = [(x, room.floor_height + 0.1, z) for x in np.arange(x0, x1, 0.15) for z in np.arange(z0, z1, 0.15)]
    by_island = defaultdict(list)
    for point in grid:
        if shapely.contains_xy(inside, point[0], point[2]) and navmesh.is_navigable(point):
            by_island[navmesh.island(point)].append(point)
    return navmesh.snap(max(by_island.values(), key=len)[0]) if by_island else None


def gist(question):
    """The answer without its wording: yes or no, a state, or what it adds to the question."""
    answered = read_terms(question.answer)
    if verdict := verdicts(question.answer):
        return frozenset(verdict)
    if question.type == "state":
        return frozenset(states(answered))
    return frozenset(t for t in set(answered) - set(read_terms(question.question)) if t.kind != "link")


def form(question):
    return question.provenance


def opening(question):
    return form(question), *question.question.split()[:3]


def topic(question):
    """The form, and the things, rooms and states that the question names."""
    terms = read_terms(question.question)
    return form(question), frozenset(term for term in terms if term.kind in ("thing", "room", "state"))


def commonest_is_right(questions, group):
    """For each question, whether its group's commonest answer, itself included, is its own."""
    answers = defaultdict(Counter)
    for question in questions:
        answers[group(question)][gist(question)] += 1
    return [answers[group(question)].most_common(1)[0][0] == gist(question) for question in questions]


def learned_guess_is_right(questions):
    """The same for a guesser who has seen every other house's answers on that topic, or else of that form."""
    rows = [(q.scene_id, topic(q), form(q), gist(q)) for q in questions]
    right = []
    for scene_id, own_topic, own_form, answer in rows:
        others = [row for row in rows if row[0] != scene_id and row[2] == own_form]
        seen = Counter(row[3] for row in others if row[1] == own_topic) or Counter(row[3] for row in others)
        right.append(bool(seen) and seen.most_common(1)[0][0] == answer)
    return right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="Houses that are already here are used.")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--questions", type=int, default=14)
    parser.add_argument("--storeys", type=int, default=1)
    options = parser.parse_args()
    if not (options.out / "questions.json").exists():
        make_houses(options.out, options.count, options.seed, options.questions, storeys=options.storeys)
    questions = read_questions(options.out)
    by_scene = defaultdict(list)
    for question in questions:
        by_scene[question.scene_id].append(question)
    tried, failed = np.sum([count_unreachable(options.out, *each) for each in by_scene.items()], axis=0)
    complete = sum(len({question.type for question in own[:7]}) == 7 for own in by_scene.values())
    print(
        f"{len(by_scene)} houses, {len(questions)} questions; the first seven cover every type in {complete}"
    )
    print(f"Routes from each start to each goal and room: {tried}, of which {failed} do not exist\n")
    guesses = {
        "by form": commonest_is_right(questions, form),
        "by opening": commonest_is_right(questions, opening),
        "by topic": learned_guess_is_right(questions),
    }
    print(f"{'Commonest answer right':<24}{'n':>5}" + "".join(f"{name:>12}" for name in guesses))
    for kind in [*dict.fromkeys(question.type for question in questions), "all"]:
        chosen = np.array([kind in (question.type, "all") for question in questions])
        shares = (np.mean(right, where=chosen) for right in guesses.values())
        print(f"{kind:<24}{chosen.sum():>5}" + "".join(f"{share:>12.1%}" for share in shares))


if __name__ == "__main__":
    main()
