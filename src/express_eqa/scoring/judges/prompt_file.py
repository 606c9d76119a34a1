"""A judging prompt from a file, in the layout of OpenEQA's authors or of EXPRESS-Bench's."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import PlainSerializer, PlainValidator

from express_eqa.benchmarks.question import Question

_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_FIELDS = ("question", "answer", "prediction", "extra_answers")
_ROLES = re.compile(r"\s*\[system\]:?\s*\n(.*?)^\[user\]:?[ \t]*\n(.*)", re.DOTALL | re.MULTILINE)
_CASE = "Question: {question}\nAnswer: {answer}\nResponse: {prediction}\nYour mark: "
_MOST_BYTES = 100_000


@dataclass(frozen=True)
class Template:
    system: str | None
    user: str
    appends_case: bool
    """It has no fields, and the case goes after it."""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise ValueError(f"{path} is over {_MOST_BYTES:,} bytes, too long for a prompt")
            text = path.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text") from None
        parts = _ROLES.fullmatch(text)
        system, user = (parts[1], parts[2]) if parts else (None, text)
        fields = {name for name in _FIELD.findall(user) if name}
        if not user.strip() or "\0" in text:
            raise ValueError(f"{path} holds no prompt in UTF-8")
        if unknown := sorted(fields - set(_FIELDS)):
            raise ValueError(f"{path} has the field {{{unknown[0]}}}. The fields are {', '.join(_FIELDS)}")
        if fields and (missing := sorted({"answer", "prediction"} - fields)):
            raise ValueError(f"{path} lacks the field {{{missing[0]}}}")
        return cls(system, user, not fields)

    def filled(self, question: Question, response: str) -> str:
        values = (question.question, question.answer, response, str(list(question.extra_answers)))
        by_name = dict(zip(_FIELDS, values, strict=True))
        # In one pass, so that braces in a response stay text.
        case = _FIELD.sub(
            lambda m: by_name[m[1]] if m[1] else m[0][0], _CASE if self.appends_case else self.user
        )
        return self.user + case if self.appends_case else case


@dataclass(frozen=True)
class PromptFile:
    main: Template
    extra: Template | None
    """`NAME-extra.txt` beside it, for questions that have further right answers."""

    @classmethod
    def read(cls, value: object) -> Self:
        if isinstance(value, cls):
            return value
        if not isinstance(value, str | Path) or not Path(value).name:
            raise ValueError("give the path of a text file")
        path = Path(value).expanduser()
        extra = path.with_stem(f"{path.stem}-extra")
        return cls(Template.read(path), Template.read(extra) if extra.exists() else None)

    def template_for(self, question: Question) -> Template:
        return self.extra if self.extra and question.extra_answers else self.main

    def digest(self) -> str:
        """Marks belong to the text, wherever the file lies."""
        texts = [(each.system, each.user) for each in (self.main, self.extra) if each]
        return hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]


PromptPath = Annotated[PromptFile, PlainValidator(PromptFile.read), PlainSerializer(PromptFile.digest)]
"""A setting that is given as a path."""
