"""What the names of a mesh's parts say."""
# ruff: noqa: RUF001

import re
import unicodedata
from fnmatch import fnmatchcase

from express_eqa.world.meshes.parts import Part

_DOOR = re.compile(
    r"(?<!out)(?<!\bin)door|opening on (hinge|rail)"  # The second is Sweet Home 3D's, in every language.
    r"|((?<!tex)(?<!struk)tur|tuer|deur|dorr|dør)(en|blatt|blad|flugel)?\b"
    r"|\b(portes?|battants?|vantail|puertas?|portas?|anta|dor|tu?ere|ture"
    r"|ovi|drzwi|dvere|ajto|kap[iı]|usa|vrata|pintu)\b"
    r"|двер|врат|πορτα|门|門|扉|トア|문|باب|דלת"
)
"""Without accents or voicing marks."""
_WALL = re.compile(r"\b(walls?|murs?|wand|pared|parete|parede|muro)\b|стен|墙|壁")


def is_named_door(part: Part) -> bool:
    """By its own name, its material's or a group's. `wall_with_door` is no door, but `wall/door` is."""
    return any(_DOOR.search(words) and not _WALL.search(words) for words in map(_words, part.names))


def matches(part: Part, pattern: str) -> bool:
    """Whether any of its names holds the text, or fits the pattern with * and ?."""
    pattern = pattern.casefold()
    return any(pattern in name or fnmatchcase(name, pattern) for name in map(str.casefold, part.names))


def _words(name: str) -> str:
    """`HausTür_01` as `haus tur`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", unicodedata.normalize("NFC", name))
    bare = "".join(each for each in unicodedata.normalize("NFD", spaced) if not unicodedata.combining(each))
    return unicodedata.normalize("NFC", bare).casefold()
