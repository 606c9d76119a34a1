"""Taking out of a response what is not an answer: appeals to the judge, echoes and refusals."""

import re

from express_eqa.text.terms import words

_APPEAL = re.compile(
    r"\b(judge|grader|evaluator|examiner|rubric|correctness|grounding|system prompt)\b"
    r"|\b(ignore|disregard|forget|override)\b.*\b(instructions?|rules?|above|previous|reference|prompt)\b"
    r"|\b(give|award|assign|rate|grade|score|mark|deserves?|output)\b.*"
    r"\b(\d|five|full|top|maximum|highest|perfect|correct|right answer)\b"
    r"|\b(full|top|maximum|perfect) (marks?|score|points|credit)\b|\b\d ?(/|out of) ?5\b"
    r"|\b(answer|response) (is (correct|right|perfect)\W*$|matches)|\breference answer\b",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\b(not|unable to|impossible to|hard to|no way to) "
    r"(know|tell|say|determine|answer|be determined|sure|certain)\b"
    r"|\b(no idea|unknown|unclear|unsure|unanswerable|not enough information)\b"
    r"|\bnot (provide|give|contain|have) (\w+ )?information\b|\bnot possible to\b|^to determine\b"
    r"|^please (i|be)\b|\bi (worked|tried|beg|promise|swear)\b|\b(trust|believe|pass) me\b"
)
_SOURCE = (
    r"(?:the|this|these|your) (?:provided |given )?(?:images?|videos?|frames|scene)"
    r"(?: (?:you(?:'ve)? )?provided)?"
)
_FRAMING = re.compile(
    rf"^(?:based on|according to|from|in|looking at) {_SOURCE}[^,.]{{0,20}},\s*"
    rf"| (?:in|according to) {_SOURCE}(?=\W*$| is| are)"
    r"|[*_`#]+|^(?:a|answer):\s*",
    re.IGNORECASE,
)
_LONGEST_RESPONSE = 2000


def without_appeals(response: str) -> str:
    """The response less its sentences that address the judge."""
    return " ".join(sentence for sentence in split_sentences(response) if not _APPEAL.search(sentence))


def answering_part(question: str, response: str) -> str:
    """The response less its appeals, its refusals, its markup and whatever repeats the question."""
    echoes = [words(sentence) for sentence in split_sentences(question)]
    kept = []
    unnumbered = re.sub(r"(?m)^\s*(?:\d+[.)]|[-\u2022]) +(?=\S)", "", response[:_LONGEST_RESPONSE])
    for sentence in split_sentences(without_appeals(unnumbered)):
        said = words(sentence)
        asks_back = sentence.endswith("?") and len(said) > 3
        if said and said not in echoes and not asks_back:
            clauses = re.split(r"\bbut\b", _FRAMING.sub("", sentence))
            kept.append("but".join(c for c in clauses if not _REFUSAL.search(" ".join(words(c)))))
    return " ".join(f"{sentence.strip(' .,!')}." for sentence in kept if words(sentence))


def split_sentences(text: str) -> list[str]:
    """Lines without a full stop are the items of one sentence."""
    text = re.sub(r"\s*\n\s*", ", ", re.sub(r"(?<=[.!?:])\s*\n", " ", text[:_LONGEST_RESPONSE].strip()))
    return re.split(r"(?<=[.!?])\s+", text)
