"""What a sighting shows of its target, asked of whichever can tell: a small model, an embedding, pixels."""

import numpy as np
from scipy.special import logit

from express_eqa.base.geometry import Rgb
from express_eqa.models.protocols import Models
from express_eqa.perception import prompts
from express_eqa.perception.colours import BASIC, COMMON, colour_weights
from express_eqa.perception.grammar.mentions import find_mentions, tokenise
from express_eqa.perception.household import usual_name
from express_eqa.perception.plan import OPPOSITE, Plan, State
from express_eqa.perception.recogniser import LABELS
from express_eqa.perception.sighting import Sighting
from express_eqa.perception.spotting import SECOND_CHOICE, Sought
from express_eqa.perception.states import state_odds
from express_eqa.text.phrases import last_noun, with_article
from express_eqa.text.terms import names, read_terms

_PLAIN_TO_SEE, _WORTH_NAMING = 1.5, -2.0
"""Log odds: of a match that needs no second opinion, and of one worth naming."""
_SURE_NAME, _LIKELY_NAME, _CLEAR_LEAD = 0.3, -0.15, 1.5
_SCREENS = ("tv", "computer", "laptop")
_BARE = (["wall"], ["ceiling"], ["floor"])
_UNSURE = -1.0
_PER_DISAGREEMENT = 0.45
_SHORT = 4
"""The words in a reply that can still be weighed as an option."""


class Inspection:
    """Each answer costs at most two pictures for the chat model, which is the dearest step by far."""

    def __init__(self, plan: Plan, sighting: Sighting, models: Models) -> None:
        self._plan, self._sighting, self._models = plan, sighting, models
        self._target = sighting.target
        self._name = usual_name(sighting.target.name or "thing")

    def describe(self) -> str:
        """The chat model's own words."""
        crop = self._crop(1.6, 0.5) if self._target.name else self._sighting.view.rgb
        if self._plan.yes_or_no:
            pictures = crop, self._sighting.view.rgb
            odds = sum(self._chat_odds(self._plan.question, ["Yes", "No"], each) for each in pictures)
            return "Yes." if odds > 0 else "No."
        return self._ask_twice(crop)

    def colour(self) -> str:
        """The chat model's, unless the target's pixels hardly have it and are mostly of another."""
        if self._target.name is None:
            return self._ask(self._plan.question, self._sighting.view.rgb)
        reply = self._ask_twice(self._crop(1.3, 0.3))
        said, most = names(read_terms(reply), "colour"), max(BASIC, key=self.colour_share)
        doubted = all(self.colour_share(colour) < 0.05 for colour in said) and self.colour_share(most) > 0.6
        # Glare and shade make pixels white, grey or black, whatever the thing's colour.
        return (
            f"{most.title()}." if not said or (doubted and most not in ("white", "gray", "black")) else reply
        )

    def state_odds(self, state: State) -> float:
        """The log odds of that state against its opposite."""
        first = min(state, OPPOSITE[state], key=list(OPPOSITE).index)
        # One curtain looks the same open as closed.
        crop = self._crop(2.0, 0.6) if self._name == "curtains" else self._crop(1.3, 0.35)
        odds = state_odds(first, self._name, crop, self._models.embedding())
        if odds is None:
            prompt = prompts.WHICH_STATE.format(subject=self._name, first="on", second="off")
            odds = self._chat_odds(prompt, ["On", "Off"], crop)
            if self._name in _SCREENS:
                odds = (odds - 1) / 2 + 8 * (0.4 - self.colour_share("black") - self.colour_share("gray") / 2)
        return odds if state == first else -odds

    def presence(self) -> float:
        """The log odds that the target is there."""
        sighting = self._sighting
        seen = float(sighting.odds.max())
        if sighting.certainty is not None:
            seen = (seen + float(logit(np.clip(sighting.certainty, 0.02, 0.98)))) / 2
        if self._target.name is None:
            # The chat model denies that there is anything, whatever there is.
            crop = self._crop(1.3, 0.4, with_landmark=True)
            return self._chat_odds(self._plan.question, ["Yes", "No"], crop) + 1.5 * (seen - _UNSURE)
        if seen >= _PLAIN_TO_SEE:
            return seen
        # A small thing that is lost in the frame is plain in a close-up.
        close_up = sighting.recogniser.look(sighting.crop(sighting.patches, 1.3, 0.3))
        closely = float(Sought.of(self._target).odds(close_up, sighting.recogniser).max())
        odds = 0.6 * closely + 0.25 * seen - 0.4
        if abs(odds) >= _PLAIN_TO_SEE:
            return odds
        subject = with_article(" ".join(filter(None, (self._target.colour, self._target.name))))
        crop = self._crop(1.3, 0.4, with_landmark=True)
        return (
            odds + self._chat_odds(prompts.SUBJECT_IN_VIEW.format(subject=subject), ["Yes", "No"], crop) / 2
        )

    def count(self) -> int:
        """The chat model's likeliest number, less its liking for small ones."""
        sighting = self._sighting
        crop = sighting.crop(sighting.odds > sighting.odds.max() - 1.8, 1.25, 0.3)
        numbers = range(0 if self._target.name and sighting.odds.max() < _WORTH_NAMING else 1, 10)
        prompt = prompts.ANSWER.format(question=self._plan.question)
        odds = self._models.chat("answer").choose(prompt, list(map(str, numbers)), [crop])
        weights = np.interp(numbers, (2, 4), (1, 1.25))
        if sighting.counted:
            weights *= _PER_DISAGREEMENT ** np.abs(np.subtract(numbers, sighting.counted))
        return numbers[int(np.argmax(odds * weights))]

    def identity(self) -> str:
        sighting, target = self._sighting, self._target
        if target.alternatives and (seen := self._likeliest_name()):
            return f"{with_article(seen).capitalize()}."
        if target.name:
            return self._ask(self._plan.question, self._crop(1.5, 0.45))
        scores = sighting.candidates.max(axis=(0, 1))
        best, placed = int(scores.argmax()), bool(target.landmarks or target.colour)
        own = f"{with_article(LABELS[best]).capitalize()}."
        if target.colour and scores[best] > _SURE_NAME:
            return own
        picture = self._crop(1.3, 0.45, with_landmark=True) if placed else sighting.view.rgb
        if target.colour and target.colour not in COMMON and self.colour_share(target.colour) > 0.05:
            picture = sighting.crop(sighting.patches, 1.2, 0.25)
        reply = self._ask(self._plan.question, picture)
        # The chat model can name anything, but it also names what the embedding sees nowhere.
        mentions = find_mentions(tokenise(f"the {reply}"))
        said = [usual_name(m.name) for m in mentions if m.kind == "thing"]
        is_bare_wall = placed and [last_noun(m.words) for m in mentions] in _BARE
        if is_bare_wall or not set(said).isdisjoint(map(usual_name, target.besides)):
            return own
        behind = scores[best] - max((scores[LABELS.index(name)] for name in said), default=-np.inf)
        if target.colour and target.colour not in set(COMMON) - {"black"}:
            return own if behind > 1.5 and scores[best] > _UNSURE else reply
        is_clear = scores[best] > _LIKELY_NAME or scores[best] > np.sort(scores)[-2] + _CLEAR_LEAD
        return own if said and behind > 2.2 and target.landmarks and is_clear else reply

    def means(self) -> str:
        """The thing in view that serves the need."""
        if seen := self._likeliest_name():
            return f"You can use the {seen}."
        if self._target.name:
            return f"I did not see one, but {with_article(self._target.name)} would do."
        prompt = prompts.ANSWER_MEANS.format(question=self._plan.question)
        return self._models.chat("answer").generate(prompt, [self._sighting.view.rgb], max_tokens=24).strip()

    def _likeliest_name(self) -> str | None:
        """Of the target's name and its alternatives. None if none of them is in view."""
        sighting, sought = self._sighting, Sought.of(self._target)
        expected = 0 if sighting.expected is None else sighting.expected
        odds = [
            (each + expected).max() - SECOND_CHOICE * n**0.5
            for n, each in enumerate(sought.by_name(sighting.view, sighting.recogniser))
        ]
        return sought.names[int(np.argmax(odds))] if odds and max(odds) > _WORTH_NAMING else None

    def colour_share(self, colour: str) -> float:
        """Of the target's pixels."""
        sighting, passing = self._sighting, colour_weights(colour)
        weights = np.exp(2 * (sighting.odds - sighting.odds.max())) * sighting.patches
        shares = np.tensordot(weights / weights.sum(), sighting.view.colours, 2)
        return 1.0 if passing is None else float(shares @ (passing == 1))

    def _crop(self, margin: float, smallest: float, *, with_landmark: bool = False) -> Rgb:
        """The whole frame where the embedding has not found the target, since the chat model may yet."""
        sighting = self._sighting
        found = max(
            [
                sighting.odds.max() if self._target.name else -99,
                *(odds.max() for odds in sighting.landmarks[:1]),
            ]
        )
        if found < _UNSURE and not self._target.colour and sighting.expected is None:
            return sighting.view.rgb
        return sighting.crop(sighting.patches | (sighting.landmark_patches & with_landmark), margin, smallest)

    def _ask(self, question: str, picture: Rgb) -> str:
        return (
            self._models.chat("answer")
            .generate(prompts.ANSWER.format(question=question), [picture], max_tokens=24)
            .strip()
        )

    def _ask_twice(self, crop: Rgb) -> str:
        """Of the crop and of the frame, since the one may cut the thing and the other show its fellows."""
        question, pictures = self._plan.question, (crop, self._sighting.view.rgb)
        replies = [self._ask(question, picture) for picture in pictures]
        options = [reply.lower().strip(". ") for reply in replies]
        if options[0] == options[1] or not all(0 < len(option.split()) <= _SHORT for option in options):
            return replies[0]
        prompt, model = prompts.ANSWER.format(question=question), self._models.chat("answer")
        odds = np.prod([model.choose(prompt, options, [picture]) for picture in pictures], axis=0)
        return replies[int(odds.argmax())]

    def _chat_odds(self, prompt: str, options: list[str], picture: Rgb) -> float:
        return float(
            logit(np.clip(self._models.chat("answer").choose(prompt, options, [picture])[0], 1e-3, 1 - 1e-3))
        )
