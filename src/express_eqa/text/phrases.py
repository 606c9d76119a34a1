"""The things that an English question mentions, found by its function words."""

import re

from express_eqa.text.rooms import ROOM_NAME, UNLABELLED_ROOMS, room_asked_about


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OPENERS = _words(
    "the a an my our your his her their any some that those this these many enough both which what "
    "there two three four five six seven eight nine ten"
)
_FUNCTION_WORDS = _OPENERS | _words(
    "i me we us you it its they them one is are was were be been am do does did have has had can could "
    "should would will may might in on at to of for from with by near next beside besides above below under "
    "underneath beneath over behind between around against along alongside across opposite atop inside "
    "outside into onto through within close adjacent and or but if when while before after so as than where "
    "who how why not no yet still currently now right just also already again anywhere somewhere here all "
    "altogether there's what's where's i'm i've present available visible nearby today please more "
    "other exactly away about during without out well"
)
_STATES = _words(
    "open shut off up down lit drawn made unmade empty full ajar clean dirty tidy messy neat hung set put "
    "kept left built laid stand stands sit sits hang hangs lie lies look looks rest rests hold holds found"
)
_NOT_VERBS = _words(
    "painting ceiling bedding railing lighting flooring seating drawing clothing covering opening ring swing "
    "conditioning shelving paneling thing bed red shed bunkbed daybed"
)
_PROPERTIES = _words("color colour material composition shape size")
_LOOKS = _words("style design pattern finish texture")
_ABSTRACT = (
    _PROPERTIES
    | _LOOKS
    | _words(
        "type kind sort state status condition "
        "number total subject scheme theme position location name purpose function side "
        "middle center centre top front end corner edge area part room house home time morning night "
        "bit piece pair lot way place spot row set surface shade idea view"
    )
)
_PLACEHOLDERS = _words(
    "object item thing furniture appliance device structure fixture equipment decoration decor"
)
_COMPOUNDS = {(first, "can") for first in ("trash", "garbage", "watering")} | {
    (first, "stand") for first in ("tv", "umbrella", "night", "plant", "coat", "music")
}
_SINGULARS = ((r"ies$", "y"), (r"lves$", "lf"), (r"(ch|sh|x|ss)es$", r"\1"), (r"s$", ""))
_SURFACES = _words("wall floor flooring ceiling ground")
_ROOM = re.compile(rf"\b(?:{ROOM_NAME}|{'|'.join(UNLABELLED_ROOMS)})(?:'s)?\b")
_REFERS_BACK = re.compile(r"\b(?:it|they|them|one|many|enough)\b")


def sentences(question: str) -> list[str]:
    """In lower case, with the one that asks first."""
    parts = re.split(r"(?<=[.?!:;])\s+", question.strip().lower().replace("\u2019", "'"))
    asking = next((part for part in parts if part.endswith("?")), parts[-1])
    return [asking, *(part for part in parts if part is not asking)]


def room_of(question: str) -> str | None:
    """The region label of the room that a question is about, where it names one."""
    return next(filter(None, map(room_asked_about, sentences(question))), None)


def things_mentioned(question: str) -> list[str]:
    """Noun phrases without articles or room names, in order; those of the asking sentence come first.

    The other sentences only give a reason for asking, unless the asking one refers back to them.
    """
    asking, *others = sentences(question)
    read = [asking, *others] if _REFERS_BACK.search(asking) else [asking]
    found = (phrase for sentence in read for phrase in _noun_phrases(_ROOM.sub(" ", sentence)))
    return list(dict.fromkeys(phrase for phrase in found if _head(phrase) not in _ABSTRACT))


def asks_for_property(question: str) -> bool:
    return not (_PROPERTIES | _LOOKS).isdisjoint(re.findall(r"\w+?(?=s?\b)", question.lower()))


def is_placeholder(phrase: str) -> bool:
    """Whether the phrase stands in for what is asked, as "white item" does."""
    return _head(phrase) in _PLACEHOLDERS


def is_surface(phrase: str) -> bool:
    """Whether it is just a wall, floor or ceiling, which every view has."""
    return phrase.removesuffix("s") in _SURFACES


def is_plural(phrase: str) -> bool:
    noun = last_noun(phrase)
    return noun.endswith("s") and not noun.endswith(("ss", "us"))


def singular(phrase: str) -> str:
    if not is_plural(phrase):
        return phrase
    name, of, rest = phrase.partition(" of ")
    name = next(re.sub(*rule, name) for rule in _SINGULARS if re.search(rule[0], name))
    return name + of + rest


def with_article(phrase: str) -> str:
    if is_plural(phrase):
        return phrase
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"


def last_noun(phrase: str) -> str:
    """The word that says what it is: "bowl", in "a glass bowl of fruit"."""
    return phrase.partition(" of ")[0].rpartition(" ")[2]


def _names_a_thing(word: str) -> bool:
    return _head(word) not in _ABSTRACT | _PLACEHOLDERS


def _head(phrase: str) -> str:
    word = last_noun(phrase)
    return word if word in _ABSTRACT else word.removesuffix("s")


def _noun_phrases(sentence: str) -> list[str]:
    tokens = [*re.findall(r"[\w'-]+|[,.?!;:]", sentence), "."]
    phrases: list[list[str]] = []
    inside, opener = False, ""
    for index, token in enumerate(tokens[:-1]):
        if token in ("the", "a", "an") and inside and opener in ("what", "which"):
            # Only a verb comes straight before an article: "What covers the sofa?"
            del phrases[-1][-1:]
        follows_noun = token == "of" and inside and bool(phrases[-1])
        if follows_noun and _names_a_thing(phrases[-1][-1]) and not _is_break(tokens[index + 1]):
            phrases[-1].append(token)
        elif follows_noun or token in _OPENERS:
            phrases.append([])
            inside, opener = True, token
        elif inside and not _ends_phrase(token, tokens[index + 1], tokens[index - 1], bool(phrases[-1])):
            phrases[-1].append(token.removesuffix("'s"))
        else:
            inside = False
    return [" ".join(phrase) for phrase in phrases if phrase]


def _is_break(token: str) -> bool:
    return token in _FUNCTION_WORDS or not token[0].isalnum()


def _ends_phrase(token: str, following: str, previous: str, begun: bool) -> bool:
    if (previous, token) in _COMPOUNDS:
        return False
    if _is_break(token) or previous.endswith("'s") or (begun and previous in _PROPERTIES):
        return True
    verb_like = token in _STATES or (token.endswith(("ing", "ed")) and token not in _NOT_VERBS)
    # Before a noun it is an adjective: "the open door", "a white washing machine".
    return verb_like and (_is_break(following) or (begun and following in _STATES))
