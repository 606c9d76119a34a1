"""What an error from a server means, as far as its status tells.

Known wordings only save a few calls and sharpen a message. A refusal in any other words is traced to its
cause by trial, in `adapter.py`.
"""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from express_eqa.base.errors import EqaError

LONGEST_WAIT = 900
"""Seconds that a server may make one request wait, at once or in all."""
_NO_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|billing_not_active")
_UNKNOWN_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|pinned to", re.IGNORECASE)
_NO_IMAGES = re.compile(
    r"not (support|a) (image|vision|multimodal)|image input is not supported|image_url is only supported"
    r"|at most \d+ image|limit-mm-per-prompt",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context[ _](size|length|window)|prompt is too long", re.IGNORECASE)
_NAMES_A_FIELD = re.compile(
    r"logprobs|temperature|top_p|max_(completion_)?tokens|response_format|system role", re.IGNORECASE
)


class Transient(Exception):
    """The same request may work later."""

    def __init__(self, cause: str, retry_after: float = 0.0, unreachable: bool = False) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.unreachable = unreachable


class Refused(Exception):
    """The same request will not work. The cause may be a field, the prompt, or the account."""

    def __init__(self, cause: str, too_long: bool = False) -> None:
        super().__init__(cause)
        self.too_long = too_long


def fault_of(label: str, status: int, body: str, headers: Mapping[str, str]) -> Exception:
    # OpenAI's own messages show both ends of a key.
    detail = re.sub(r"\bsk-[\w*-]+", "[key]", body)
    with suppress(ValueError):
        detail = json.dumps(json.loads(detail), ensure_ascii=False)
    cause = f"HTTP {status}: {' '.join(detail.split())[:400]}"
    if status == 402 or _NO_QUOTA.search(body):
        return EqaError(f"The account for {label} has no quota left. {cause}")
    if (status == 404 or (status != 429 and _UNKNOWN_MODEL.search(body))) and not _NAMES_A_FIELD.search(body):
        return EqaError(f"{label} was not found. Check the model's name and the base URL. {cause}")
    if _NO_IMAGES.search(body):
        return no_images(label, cause)
    # Some servers and gateways report a field that they do not take as an error of their own.
    misfiled = status in (500, 501) and (_NAMES_A_FIELD.search(body) or _TOO_LONG.search(body))
    if status in (408, 409, 425, 429) or (status >= 498 and not misfiled):
        if (wait := _retry_after(headers)) > LONGEST_WAIT:
            return EqaError(f"{label} asks for a wait of {wait / 60:.0f} minutes. {cause}")
        return Transient(cause, wait)
    return Refused(cause, too_long=status == 413 or bool(_TOO_LONG.search(body)))


def no_images(label: str, cause: object) -> EqaError:
    return EqaError(f"{label} does not take the images that this role sends. {cause}")


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from a header that holds milliseconds, seconds or a date; 0 if there is none."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return 0.0
