"""What the reader's classifiers are told of a question, and of each mention in it."""

import re

from express_eqa.perception.grammar.cues import state_named
from express_eqa.perception.grammar.mentions import COLOURS, LINKS, Mention, class_of
from express_eqa.perception.grammar.wording import Wording
from express_eqa.perception.household import kind_of, usual_name
from express_eqa.text import vocabulary

_ALIKE = {
    "HUE": " ".join(word for word in COLOURS if " " not in word),
    "TRAIT": " ".join(group[0] for group in (*vocabulary.SHAPES, *vocabulary.MATERIALS)) + " wooden circular",
    "NUMBER": "two three four five six seven eight nine ten",
    "THE": "the my our your his her their",
    "A": "a an any some",
    "BE": "is are was were",
    "DO": "do does did have has had",
    "CAN": "can could should would will might shall",
    "I": "i we you he she they",
    "COLOUR": "colour color colours colors shade shades hue coloured colored",
    "HOME": "house home flat apartment place property",
    "ALIKE": "same match matches matching matched alike identical equal",
    "STATE": "open opened ajar closed close shut drawn lit unlit running burning unmade",
}
_CLASSES = {word: name for name, words in _ALIKE.items() for word in words.split()} | {
    word: "PLACE" for word, link in LINKS.items() if link in ("above", "under", "near")
}


def _classed(tokens: list[str]) -> list[str]:
    """With classes for words, so that what is learnt of a lamp holds for a kettle."""
    return [kind.upper() if (kind := class_of(token)) else _CLASSES.get(token, token) for token in tokens]


def question_features(wording: Wording) -> list[str]:
    classed = _classed(wording.tokens)
    asking = ["^", *(classed[n] for n in wording.asking), "$"]
    bare = [word for word in asking if word not in ("THE", "HUE", "TRAIT")]
    rooms = [m for m in wording.mentions if m.kind == "room"]
    things = [m for m in wording.mentions if m.kind == "thing"]
    asked = [m for m in things if m.at in wording.asking]
    return [
        *wording.tokens,
        *(f"stem {token[:5]}" for token in wording.tokens if len(token) > 5),
        *(f"kind {usual_name(m.name)}" for m in things),
        *(" ".join(classed[n : n + size]) for size in (1, 2, 3) for n in range(len(classed))),
        *(" ".join(["asks", *bare[n : n + size]]) for size in (1, 2, 3) for n in range(len(bare))),
        *(f"asks {wording.tokens[n]}" for n in wording.asking),
        *(f"{word} then {other}" for word in asking[1:3] for other in asking[3:]),
        f"rooms {min(len({m.name for m in rooms}), 2)}",
        f"rooms asked {min(len({m.name for m in rooms if m.at in wording.asking}), 2)}",
        f"rooms plural {any(m.plural for m in rooms)}",
        f"things asked {min(len(asked), 2)}",
        f"free things {min(sum(m.link is None for m in asked), 2)}",
        f"first thing {asked[0].link} {_CLASSES.get(asked[0].determiner)}" if asked else "no thing",
        f"state {state_named(wording)}",
        f"states {state_named(wording) is not None}",
        f"hues {min(classed.count('HUE'), 2)}",
    ]


def mention_features(wording: Wording, action: str, several: bool) -> list[list[str]]:
    """For each mention. `several` says that the question compares or adds."""
    classed = ["^", "^", "^", *_classed(wording.tokens), "$", "$"]
    refers_back = bool(re.search(r"\b(?:it|they|them|one|ones|its|those)\b", wording.asking_text))
    free = [m for m in wording.mentions if m.kind == "thing" and m.link in (None, "of")]
    asks_of_thing = any(m.at in wording.asking for m in free)

    def of(mention: Mention) -> list[str]:
        start, end, asked = mention.at + 3, mention.end + 3, mention.at in wording.asking
        while classed[start - 1] in ("THE", "A", "that"):
            start -= 1
        fellows = [m for m in wording.mentions if m.kind == mention.kind and m is not mention]
        earlier = [m for m in fellows if m.at < mention.at and (m.at in wording.asking) == asked]
        before, after = wording.before(mention), wording.after(mention)
        sentence = next(each for each in wording.sentences if mention.at in each)
        where = "asked" if asked else "earlier" if mention.at < wording.asking.start else "later"
        kind, free_before = kind_of(mention.name), sum(m.at < mention.at for m in free)
        own = [
            "",
            f"link {mention.link}",
            f"after {mention.preposition}",
            f"after 2 {classed[start - 2 : start]}",
            f"after 3 {classed[start - 3 : start]}",
            f"second before {classed[start - 2]}",
            f"before {classed[end]}",
            f"before 2 {classed[end : end + 2]}",
            f"determiner {mention.determiner}",
            f"plural {mention.plural}",
            f"colour {bool(mention.colour)}",
            f"place {kind and kind.place}",
            f"{where} {mention.link} {len(earlier) > 0}",
            f"{where} {refers_back} {asks_of_thing}",
            f"{where} rivals {any(m.at in wording.asking for m in fellows)} {bool(fellows)}",
            f"{where} free {mention in free} {min(free_before, 2)} {min(len(free), 3)}",
            f"last free {free[-1:] == [mention]} {asks_of_thing}",
            f"repeated {any(m.name == mention.name for m in fellows)} {where}",
            f"follows {before and (before.kind, before.at in sentence)} {mention.link}",
            f"precedes {after and (after.kind, after.link, after.at - mention.end < 3)}",
            f"qualifies {mention.qualifies} {where}",
            f"excluded {bool(before and before.link == 'except' and mention.at - before.end < 4)}",
            f"things {min(sum(m.kind == 'thing' for m in wording.mentions), 2)}",
        ]
        return [
            *(f"{context} {mention.kind} {each}" for each in own for context in ("", action, several)),
            *own,
            f"name {mention.name}",
            f"last word {mention.name.rpartition(' ')[2]}",
            f"ending {mention.kind} {mention.name[-3:]}",
            *(f"{mention.kind} late {word}" for word in classed[max(start - 5, sentence.start + 3) : start]),
            *(f"{asked} in sentence {classed[n + 3]}" for n in sentence),
        ]

    return list(map(of, wording.mentions))
