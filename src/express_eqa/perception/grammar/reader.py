"""What a question wants and what each mention is to it, by linear classifiers fitted on first use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

from express_eqa.models.lazy import Lazy
from express_eqa.perception.grammar.cues import possible_actions, state_named
from express_eqa.perception.grammar.examples import Example, examples
from express_eqa.perception.grammar.features import mention_features, question_features
from express_eqa.perception.grammar.mentions import NAMED, Mention
from express_eqa.perception.grammar.wording import Wording
from express_eqa.perception.plan import Action, Combination, State

_COUNTED_STATES = (
    r"\b(?:running|lit|unmade|(?:left|switched|still|are) (?:on|off|open|closed|shut)(?! the| my| our))\b"
)
_FAINT_SUBJECT = -0.75
"""Where a subject is needed, the best candidate is taken down to this score."""


@dataclass(frozen=True)
class Parse:
    wording: Wording
    action: Action
    state: State | None
    yes_or_no: bool
    combine: Combination | None
    whole_home: bool
    subjects: list[Mention]
    """The surest first."""
    landmarks: list[Mention]
    rooms: list[Mention]
    """The surest first."""


class _Classifier:
    def __init__(self, features: Sequence[list[str]], labels: Sequence[str], strength: float = 3.0) -> None:
        # Slow to import, and not needed where a model writes the plans.
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        learner = LinearSVC(C=strength, dual=True, tol=0.01, random_state=0)
        self._model = make_pipeline(TfidfVectorizer(analyzer=list, binary=True, min_df=2), learner).fit(
            features, labels
        )

    def scores(self, features: list[str]) -> dict[str, float]:
        """Each label's margin, which is above zero where it fits."""
        [margins] = self._model.decision_function([features])
        labels = list(map(str, self._model.classes_))
        return dict(zip(labels, margins if len(labels) > 2 else (-margins, margins), strict=True))

    def best(self, features: list[str]) -> str:
        return str(self._model.predict([features])[0])


class Reader:
    def __init__(self, taught: Sequence[Example]) -> None:
        wordings = [Wording(example.question) for example in taught]
        features = list(map(question_features, wordings))
        actions = [example.labels[0] for example in taught]
        combines = [example.label(get_args(Combination)) for example in taught]
        self._action = _Classifier(features, actions)
        features = list(map(_with_action, features, actions))

        def learn(choices: tuple[str, ...], among: tuple[str, ...] = get_args(Action)) -> _Classifier:
            chosen = [n for n, action in enumerate(actions) if action in among]
            return _Classifier(
                [features[n] for n in chosen],
                [taught[n].label(choices) for n in chosen],
            )

        self._state, self._yes_or_no = learn(get_args(State), ("state",)), learn(("yn",))
        self._combine, self._home = learn(get_args(Combination)), learn(("home",), ("count",))
        rows = map(mention_features, wordings, actions, map(bool, combines))
        roles = map(Example.roles, taught, wordings)
        self._role = _Classifier(
            [row for each in rows for row in each], [role for each in roles for role in each], 1.0
        )

    def parse(self, question: str) -> Parse:
        wording = Wording(question)
        features = question_features(wording)
        margins = self._action.scores(features)
        action = max(possible_actions(wording), key=margins.__getitem__)
        features = _with_action(features, action)
        combine = "" if action in ("identify", "suggest") else self._combine.best(features)
        whole_home = action == "count" and combine in ("", "sum") and bool(self._home.best(features))
        state = None
        if action == "state":
            state = state_named(wording) or cast(State, self._state.best(features)) or None
        elif action == "count" and re.search(_COUNTED_STATES, wording.asking_text):
            state = state_named(wording)
        if action == "count" and combine == "which":
            combine = "fewer" if wording.has("fewer|fewest|less|least") else "more"
        rows = mention_features(wording, action, bool(combine or whole_home))
        scores = dict(zip(wording.mentions, map(self._role.scores, rows), strict=True))
        roles = {m: max(own, key=own.__getitem__) for m, own in scores.items()}
        named = [m for m in scores if m.kind not in ("room", "placeholder") and action != "suggest"]
        named.sort(key=lambda m: -scores[m]["subject"])
        subjects = [m for m in named if roles[m] == "subject"]
        of_anything = action == "check" and any(m.kind == "placeholder" for m in scores)
        if action != "identify" and not of_anything and all(m.kind == "one" for m in subjects):
            subjects += [m for m in named if m.kind != "one" and scores[m]["subject"] > _FAINT_SUBJECT][:1]
        rooms = [m for m in scores if roles[m] == "room" and m.kind == "room"]
        # "In the bedrooms" leaves open how many there are.
        whole_home |= combine == "sum" and len(rooms) == 1 and rooms[0].plural
        return Parse(
            wording,
            action,
            state,
            bool(self._yes_or_no.best(features)),
            "sum" if whole_home else cast(Combination, combine) or None,
            whole_home,
            subjects,
            [m for m in scores if roles[m] == "landmark" and m.kind in NAMED and m not in subjects],
            sorted(rooms, key=lambda m: -scores[m]["room"]),
        )


def _with_action(features: list[str], action: str) -> list[str]:
    return [
        *features,
        *(f"{action}: {each}" for each in features if each.startswith("rooms") or " " not in each),
    ]


reader = Lazy(lambda: Reader(examples()))
