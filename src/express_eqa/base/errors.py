"""The errors that end a command with one message instead of a traceback."""

import difflib
from collections.abc import Iterable


class EqaError(Exception):
    """Something that the user can put right. The message names the cause."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> EqaError:
    """An error for a name that is not among `valid`, with the nearest one and the alternatives."""
    names = list(valid)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return EqaError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


class MissingExtra(EqaError):
    """An optional part is not installed."""

    extra = ""


def missing_extra(extra: str, needed_for: str, alternative: str = "") -> MissingExtra:
    """An error that gives the command which installs an optional part."""
    # pip reads the extras of the copy that is installed, whether that came from a clone, a URL or an index.
    advice = f"Add it to this installation with: pip install 'express-eqa[{extra}]'\n{alternative}".strip()
    error = MissingExtra(f"{needed_for} needs the {extra!r} extra. {advice}")
    error.extra = extra
    return error
