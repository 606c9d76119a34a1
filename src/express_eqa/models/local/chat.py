"""Replies and choice probabilities from a local decoder."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from express_eqa.models.local.decoding import Decoder, TokenPicker
from express_eqa.models.messages import ChatRequest
from express_eqa.models.protocols import ModelFailure
from express_eqa.models.providers import Meter

_NEGLIGIBLE = 1e-3
"""Options that share a beginning less likely than this, against the likeliest, split it evenly."""

_TOKENS_READ = 3
"""Of a long option. Its first token alone, such as "B" in "Bathroom", begins many other words too."""

_Spelling = tuple[int, tuple[int, ...]]
"""An option's index, and one way to write it in tokens."""


class LocalChat:
    def __init__(self, name: str, decoder: Decoder) -> None:
        self._name = name
        self._decoder = decoder
        self._lock = threading.Lock()

    def reply(self, request: ChatRequest, meter: Meter) -> str:
        with self._lock, torch.inference_mode():
            text, meter.input_tokens, meter.output_tokens = self._decoder.complete(
                request.messages, request.max_tokens, TokenPicker(self._decoder, request)
            )
        return text

    def choose(self, request: ChatRequest, options: Sequence[str], meter: Meter) -> list[float]:
        def next_probabilities(begun: tuple[int, ...]) -> Tensor:
            logits, meter.input_tokens = self._decoder.next_logits(request.messages, begun)
            meter.output_tokens += 1
            return logits.cpu().double().softmax(0)

        with self._lock, torch.inference_mode():
            spellings = [
                (index, tuple(self._decoder.encode(space + form)))
                for index, option in enumerate(options)
                for form in _forms(option.strip())
                for space in ("", " ")
            ]
            masses = [0.0] * len(options)
            _share_out(1.0, (), spellings, next_probabilities, masses)
        if not sum(masses) > 0:
            raise ModelFailure(f"hf:{self._name} gives no probability to any of {list(options)}.")
        return [mass / sum(masses) for mass in masses]


def _forms(option: str) -> list[str]:
    """A lone letter keeps its case, or the article "a" would count towards "A"."""
    return sorted({option, option.lower(), option.capitalize()}) if len(option) > 1 else [option]


def _share_out(
    mass: float,
    begun: tuple[int, ...],
    spellings: list[_Spelling],
    next_probabilities: Callable[[tuple[int, ...]], Tensor],
    masses: list[float],
) -> None:
    """Add to `masses` the `mass` of replies that start with `begun`, reading on until the option is clear."""
    owners = {index for index, _ in spellings}
    read_enough = len(begun) >= _TOKENS_READ or any(tokens == begun for _, tokens in spellings)
    if (len(owners) == 1 and read_enough) or mass < _NEGLIGIBLE * max(masses):
        for index in owners:
            masses[index] += mass / len(owners)
        return
    probabilities = next_probabilities(begun)
    branches: defaultdict[int, list[_Spelling]] = defaultdict(list)
    for index, tokens in spellings:
        if len(tokens) > len(begun):
            branches[tokens[len(begun)]].append((index, tokens))
    chances = {token: float(probabilities[token]) for token in branches}
    # An option that is the beginning of another keeps whatever does not go on to the other.
    for index in {index for index, tokens in spellings if tokens == begun}:
        masses[index] += mass * max(0.0, 1 - sum(chances.values()))
    for token in sorted(branches, key=lambda token: -chances[token]):
        _share_out(mass * chances[token], (*begun, token), branches[token], next_probabilities, masses)
