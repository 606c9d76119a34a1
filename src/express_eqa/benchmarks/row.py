"""One record of a user's file, whose fields are checked as they are taken."""

import ast
import math
import re
import reprlib
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from pydantic import TypeAdapter, ValidationError

from express_eqa.base.errors import EqaError
from express_eqa.base.geometry import Pose, vec3

MAX_TEXT_LENGTH = 10_000
MAX_METRES = 100_000.0
_REPR = reprlib.Repr()
_REPR.maxlevel, _REPR.maxstring = 2, 60
_FLAG = TypeAdapter(bool)


@lru_cache(maxsize=1024)
def field_name(written: str) -> str:
    """The name without case or separators, so that `Scene ID`, `sceneId` and `scene_id` are one field."""
    return re.sub(r"[\s_-]+", "", written).casefold()


def plain_id(written: str) -> str:
    """A whole number without the decimals that a spreadsheet or a data frame gives it: `7.0` is `7`."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", written)


class Row:
    """Fields by their official names. A null or blank field counts as absent."""

    def __init__(self, fields: object, place: str, in_table: bool = False) -> None:
        self._in_table = in_table
        self.place = place
        """The file and record, for messages."""
        if not isinstance(fields, Mapping):
            raise self.error(f"expected an object with named fields, not {_shorten(fields)}")
        self._names = {field_name(str(name)) for name in fields}
        self._fields: dict[str, Any] = {}
        for name, value in fields.items():
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if self._fields.setdefault(field_name(str(name)), value) is not value:
                raise self.error(f"the field {name!r} is given twice")

    def __contains__(self, name: str) -> bool:
        return field_name(name) in self._fields

    def mentions(self, name: str) -> bool:
        """Whether the field is there at all, even if null or blank."""
        return field_name(name) in self._names

    def error(self, cause: str) -> EqaError:
        return EqaError(f"{self.place}: {cause}{'' if cause.endswith('?') else '.'}")

    def get(self, name: str) -> Any:
        """The value as it is, unchecked. None when absent."""
        return self._fields.get(field_name(name))

    def first_of(self, *names: str) -> str | None:
        """The first of these fields that it has."""
        return next((name for name in names if name in self), None)

    def text(self, name: str) -> str:
        return self._text(name, self._value(name))

    def identifier(self, name: str) -> str:
        """In JSON, quotes say that an id is text. A table cannot say so."""
        return plain_id(self.text(name)) if self._in_table else self.text(name)

    def keyword(self, name: str) -> str:
        """Text that records are grouped by, so in one spelling: "State." is "state"."""
        written = " ".join(unicodedata.normalize("NFKC", self.text(name)).lower().split())
        return written.rstrip(". ") or written

    def optional_text(self, name: str) -> str | None:
        return self.text(name) if name in self else None

    def texts(self, name: str) -> tuple[str, ...]:
        """A list of texts, empty when absent."""
        items = self._collection(name) if name in self else ()
        if isinstance(items, Mapping):
            raise self.error(f"{name} must be a list, not {_shorten(items)}")
        return tuple(self._text(name, item) for item in items)

    def spoken(self, name: str, limit: int = MAX_TEXT_LENGTH) -> list[str]:
        """A text, number or truth value as text, or each one in a list. Empty when absent."""
        value = self.get(name)
        items = value if isinstance(value, list) else [] if value is None else [value]
        said = (("Yes" if item else "No") if isinstance(item, bool) else item for item in items)
        return [self._text(name, _shorten(x) if isinstance(x, list | dict) else x, limit) for x in said]

    def path(self, name: str) -> str:
        """A relative path with forward slashes, which cannot lead out of the folder that it is joined to."""
        written = self.text(name)
        path = PurePosixPath(written.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or not path.parts or re.search(r"^\w:|\x00", written):
            raise self.error(f"{name} must be a relative path inside the data folder, not {written!r}")
        return str(path)

    def number(self, name: str) -> float:
        return self._number(name, self._value(name))

    def distance(self, name: str) -> float:
        metres = self.number(name)
        if metres < 0:
            raise self.error(f"{name} cannot be negative, but is {metres:g}")
        return metres

    def count(self, name: str) -> int:
        number = self.distance(name)
        if not number.is_integer():
            raise self.error(f"{name} must be a whole number, not {number:g}")
        return int(number)

    def vector(self, name: str, axes: str = "xyz") -> list[float]:
        """A list with one number for each letter of `axes`, or an object keyed by them."""
        return self._vector(name, self._collection(name), axes)

    def vectors(self, name: str) -> list[list[float]]:
        """A list of positions, empty when absent."""
        items = self._collection(name) if name in self else ()
        return [self._vector(name, item, "xyz") for item in items]

    def flag(self, name: str, default: bool) -> bool:
        try:
            return _FLAG.validate_python(self._value(name)) if name in self else default
        except ValidationError:
            raise self.error(f"{name} must be true or false, not {_shorten(self._value(name))}") from None

    def pose(self, position: str, rotation: str, axes: str = "wxyz") -> Pose:
        """`axes` is the order in which the rotation is listed."""
        parts = dict(zip(axes, self.vector(rotation, axes), strict=True))
        w, x, y, z = (parts[axis] for axis in "wxyz")
        try:
            return Pose(vec3(self.vector(position)), (w, x, y, z))
        except ValueError as error:
            raise self.error(f"{rotation}: {error}") from error

    def part(self, name: str) -> "Row":
        """The object nested in a field."""
        return Row(self._value(name), f"{self.place}, {name}")

    def rows(self, name: str) -> dict[str, "Row"]:
        """The objects nested in a field, by their keys or their places in the list. Empty when absent."""
        items = self._collection(name) if name in self else ()
        keyed = items.items() if isinstance(items, Mapping) else enumerate(items)
        return {str(key): Row(item, f"{self.place}, {name} {key}") for key, item in keyed}

    def _vector(self, name: str, items: object, axes: str) -> list[float]:
        if isinstance(items, Mapping) and set(items) == set(axes):
            items = [items[axis] for axis in axes]
        if not isinstance(items, list | tuple) or len(items) != len(axes):
            raise self.error(f"{name} must be {len(axes)} numbers ({', '.join(axes)}), not {_shorten(items)}")
        return [self._number(name, item) for item in items]

    def _value(self, name: str) -> Any:
        if name not in self:
            raise self.error(f"{name} is missing or empty")
        return self._fields[field_name(name)]

    def _collection(self, name: str) -> list[Any] | tuple[Any, ...] | dict[Any, Any]:
        value = self._value(name)
        if isinstance(value, str):  # A table's cell holds a list as Python prints it.
            try:
                value = ast.literal_eval(value.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
                raise self.error(
                    f"{name} must be a list in square brackets, not {_shorten(value)}"
                ) from error
        if not isinstance(value, list | tuple | dict):
            raise self.error(f"{name} must be a list, not {_shorten(value)}")
        return value

    def _text(self, name: str, value: object, limit: int = MAX_TEXT_LENGTH) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float) or value != value:
            raise self.error(f"{name} must be text, not {_shorten(value)}")
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
        if len(text) > limit:
            raise self.error(f"{name} has {len(text):,} characters, and the limit is {limit:,}")
        if re.search("[\ud800-\udfff]", text):
            raise self.error(f"{name} holds half of a Unicode surrogate pair")
        return text

    def _number(self, name: str, value: object) -> float:
        try:
            # No quantity here runs to thousands, so a comma can only be a decimal one.
            written = str(value) if isinstance(value, str | int | float) else ""
            number = float(written.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(f"{name} holds {_shorten(value)}, which is not a finite number")
        if abs(number) > MAX_METRES:
            raise self.error(f"{name} holds {number:g}, and the limit is {MAX_METRES:,.0f}")
        return number


def _shorten(value: object) -> str:
    text = _REPR.repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
