"""The parts of a chat completion that are read, and choice probabilities from them."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field, OnErrorOmit

from express_eqa.models.options import DECORATION, all_on_the_named, named_option
from express_eqa.models.thinking import answer_in, shows_thinking

_CONTROL_TOKENS = re.compile(r"(\s|<[^<>]*>|\[[^][]*\])*")
_Count = Annotated[
    int, BeforeValidator(lambda count: round(count) if isinstance(count, int | float) and count > 0 else 0)
]


class Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list[OnErrorOmit["Token"]] | None = None

    @property
    def probability(self) -> float:
        return 0.0 if self.logprob is None or math.isnan(self.logprob) else math.exp(min(self.logprob, 0))


class _Part(BaseModel):
    type: str = "text"
    text: Any = None
    thought: bool | None = None

    @property
    def is_answer(self) -> bool:
        return self.type in ("text", "output_text") and not self.thought


class _Message(BaseModel):
    content: str | list[str | _Part] | _Part | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    thinking: Any = None

    @property
    def parts(self) -> list[_Part]:
        given = self.content if isinstance(self.content, list) else [self.content or ""]
        return [_Part(text=part) if isinstance(part, str) else part for part in given]

    @property
    def said(self) -> str:
        return "".join(part.text for part in self.parts if part.is_answer and isinstance(part.text, str))


class Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: list[OnErrorOmit[Token]] | None = Field(None, validation_alias=AliasPath("logprobs", "content"))
    asked: Any = ""
    """The prompt's text, which we fill in."""

    @property
    def text(self) -> str:
        """The answer, without any thinking."""
        return answer_in(self.message.said, self.asked)

    @property
    def thought_apart(self) -> bool:
        """The reply shows thinking, and where it ends."""
        message = self.message
        field = message.reasoning_content or message.reasoning or message.thinking
        return (
            bool(field)
            or shows_thinking(message.said, self.asked)
            or not all(part.is_answer for part in message.parts)
        )

    @property
    def cut_off(self) -> bool:
        return bool(re.search("length|max_.*tokens|limit", self.finish_reason or "", re.IGNORECASE))

    @property
    def refused(self) -> bool:
        filtered = re.search("filter|safety|refusal", self.finish_reason or "", re.IGNORECASE)
        return bool(self.message.refusal or filtered)

    @property
    def broken_off(self) -> bool:
        return self.finish_reason in ("error", "abort", "insufficient_system_resource")

    @property
    def tokens(self) -> list[Token]:
        """Those of the answer. Empty where the server gave no alternatives for them."""
        tokens = self.logprobs or []
        if self.thought_apart:
            # The logprobs may cover the thinking too, marked or not, so the answer is sought from the end.
            before, answer, after = "".join(token.token for token in tokens).rpartition(self.text or "\0")
            ends = accumulate(len(token.token) for token in tokens)
            found = answer and _CONTROL_TOKENS.fullmatch(after)
            tokens = [token for token, end in zip(tokens, ends, strict=True) if found and end > len(before)]
        return tokens if any(token.top_logprobs for token in tokens) else []


class _Usage(BaseModel):
    prompt: _Count = Field(0, validation_alias=AliasChoices("prompt_tokens", "input_tokens"))
    completion: _Count = Field(0, validation_alias=AliasChoices("completion_tokens", "output_tokens"))
    total: _Count = Field(0, validation_alias="total_tokens")
    reasoning: _Count = Field(
        0,
        validation_alias=AliasChoices(
            AliasPath("completion_tokens_details", "reasoning_tokens"), "reasoning_tokens"
        ),
    )


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None

    @property
    def input_tokens(self) -> int:
        return self.usage.prompt if self.usage else 0

    @property
    def output_tokens(self) -> int:
        """Servers count thinking within the completion's tokens, beside them, or only in the total."""
        if (usage := self.usage) is None:
            return 0
        beside = usage.reasoning if usage.reasoning > usage.completion else 0
        return max(usage.completion + beside, usage.total - usage.prompt)

    @property
    def thought(self) -> bool:
        usage = self.usage
        hidden = usage and (usage.reasoning or 0 < usage.completion < self.output_tokens)
        return bool(hidden) or self.choices[0].thought_apart


def option_probabilities(choice: Choice, options: Sequence[str]) -> list[float] | None:
    """From the logprobs, or else all on the option that the text names. None if it names none."""
    options, tokens = [option.strip() for option in options], choice.tokens
    pieces = [token.token for token in tokens]
    named = named_option("".join(pieces), options)
    first = sum(end <= named[1] for end in accumulate(map(len, pieces))) if named else 0
    masses = _masses(tokens[first:], options)
    # Where the reply names no option, a trace of probability on one is not a choice.
    if sum(masses) > (0 if named else 0.01):
        return [mass / sum(masses) for mass in masses]
    return all_on_the_named(choice.text, options)


def _masses(tokens: Sequence[Token], options: Sequence[str]) -> list[float]:
    """Follows the reply until it fits one option, crediting each alternative on the way."""
    masses = [0.0] * len(options)
    begun, mass = "", 1.0
    for token in tokens:
        undecided = (
            not DECORATION.sub("", begun + token.token) or len(_fitting(begun + token.token, options)) > 1
        )
        others = [other for other in token.top_logprobs or () if other.token != token.token]
        for other in others if undecided else [*others, token]:
            fitting = _fitting(begun + other.token, options)
            for index in fitting:
                masses[index] += mass * other.probability / len(fitting)
        if not undecided:
            return masses
        begun, mass = begun + token.token, mass * token.probability
    for index in _fitting(begun, options):
        masses[index] += mass * (DECORATION.sub("", begun).lower() == options[index].lower())
    return masses


def _fitting(text: str, options: Sequence[str]) -> list[int]:
    """The options that `text` could grow into, or else the longest one that it has finished."""
    text = DECORATION.sub("", text)
    pairs = [(option.lower(), text.lower()) if len(option) > 1 else (option, text) for option in options]
    growing = [index for index, (option, begun) in enumerate(pairs) if begun and option.startswith(begun)]
    done = [
        index for index, (option, begun) in enumerate(pairs) if re.match(rf"{re.escape(option)}\W", begun)
    ]
    return growing or sorted(done, key=lambda index: len(options[index]))[-1:]
