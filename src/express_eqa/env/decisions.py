"""Whatever an agent returned, checked and turned into plain values that can be stored."""

import math
from typing import Any

import numpy as np

from express_eqa.base.contract import Action, Answer, MapLayers, Marker, Move, Trace
from express_eqa.base.geometry import Rgb, vec3
from express_eqa.world.follower import ACTIONS

_MOST_PICTURES = 64
_LONGEST_SIDE = 4096


class ContractError(ValueError):
    """The agent returned something that the contract does not allow."""


def checked(decision: object) -> Move | Action | Answer:
    """The same decision in plain floats and text, or a ContractError that says what is wrong with it."""
    if not isinstance(decision, Move | Action | Answer):
        raise ContractError(f"the agent must return a Move or an Answer, not {decision!r:.80}")
    try:
        trace = None if decision.trace is None else _trace(decision.trace)
        if isinstance(decision, Move):
            return Move(vec3(decision.position), _number(decision.yaw, "yaw"), trace)
        if isinstance(decision, Action):
            if decision.name not in ACTIONS:
                raise ValueError(f"its name must be one of {', '.join(ACTIONS)}, not {decision.name!r:.80}")
            return Action(decision.name, trace)
        return Answer(_text(decision.text, "text"), trace, _confidence(decision.confidence))
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ContractError(f"the agent's {type(decision).__name__} is invalid: {error}") from error


def storable(text: str) -> str:
    """Lone surrogates, which JSON files cannot hold, become question marks."""
    return text.encode(errors="replace").decode()


def _trace(trace: Trace) -> Trace:
    if not isinstance(trace, Trace):
        raise TypeError(f"its trace must be a Trace, not {trace!r:.80}")
    if len(trace.pictures) > _MOST_PICTURES:
        raise ValueError(f"a trace takes at most {_MOST_PICTURES} pictures, not {len(trace.pictures)}")
    return Trace(
        mode=_text(trace.mode, "mode"),
        reason=_text(trace.reason, "reason"),
        markers=tuple(map(_marker, trace.markers)),
        frontiers=tuple(map(vec3, trace.frontiers)),
        maps=None if trace.maps is None else _maps(trace.maps),
        pictures={_text(key, "a picture's title"): _picture(rgb, key) for key, rgb in trace.pictures.items()},
        numbers={_text(key, "a number's name"): _number(value, key) for key, value in trace.numbers.items()},
    )


def _picture(picture: Any, title: str) -> Rgb:
    rgb = np.asarray(picture)
    if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size or max(rgb.shape) > _LONGEST_SIDE:
        raise ValueError(
            f"the picture {title!r} must be uint8 of shape (height, width, 3), at most {_LONGEST_SIDE} "
            f"pixels a side, not {rgb.dtype} of shape {rgb.shape}"
        )
    return rgb


def _marker(marker: Marker) -> Marker:
    label, value = _text(marker.label, "a marker's label"), _number(marker.value, "a marker's value")
    return Marker(label, _pair(marker.pixel, "a marker's pixel"), vec3(marker.position), value)


def _maps(maps: MapLayers) -> MapLayers:
    layers = {_text(name, "a layer's name"): np.asarray(layer) for name, layer in maps.layers.items()}
    if any(layer.ndim != 2 or layer.dtype.kind not in "biuf" for layer in layers.values()):
        raise ValueError("map layers must be 2D arrays of numbers")
    if len({layer.shape for layer in layers.values()}) > 1:
        raise ValueError("map layers must have one shape")
    if not all(layer.size for layer in layers.values()) or _number(maps.cell_size, "cell_size") <= 0:
        raise ValueError("map layers need at least one cell, of a positive size")
    return MapLayers(_pair(maps.origin, "the maps' origin"), float(maps.cell_size), layers)


def _confidence(confidence: float | None) -> float | None:
    if confidence is not None and not 0 <= confidence <= 1:
        raise ValueError(f"confidence must be from 0 to 1, not {confidence}")
    return None if confidence is None else float(confidence)


def _pair(values: Any, what: str) -> tuple[float, float]:
    first, second = values
    return _number(first, what), _number(second, what)


def _number(value: Any, what: str) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"{what} must be a number, not {value!r:.80}")
    if not math.isfinite(value):
        raise ValueError(f"{what} must be finite, not {value}")
    return float(value)


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a string, not {value!r:.80}")
    return storable(value)
