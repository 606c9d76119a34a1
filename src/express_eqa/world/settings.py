"""How a mesh that brings no navmesh is made into a home that an agent can walk."""

from typing import Any, Literal

from pydantic import Field, field_validator

from express_eqa.base.schema import Settings


class SceneSettings(Settings):
    """A scene made for Habitat heeds only `up` and `units`."""

    up: str | None = None
    """The file's up axis: x, y, z, -x, -y or -z. Worked out if not given."""
    units: str | None = None
    """The file's unit: m, cm, mm, in or ft. Worked out if not given."""
    level: bool = True
    """Turn a tilted scan until its floor is level."""
    doors: Literal["open", "shut"] = "open"
    """Whether the doors between rooms that the mesh names as doors are taken out."""
    leave_out: tuple[str, ...] = ()
    """Parts to leave out, by a piece of their name or a pattern with * and ?. Case does not matter."""
    agent_height: float = Field(1.5, ge=0.2, le=3)
    """Metres of headroom that the agent needs. The camera's height is a setting of the protocol."""
    agent_radius: float = Field(0.1, gt=0, le=1)
    """Metres that the agent keeps from walls and drops."""
    agent_climb: float = Field(0.25, ge=0.02, le=0.6)
    """The highest step that the agent takes, in metres."""
    rules: Literal["home", "habitat"] = "home"
    """`habitat` walks the mesh as it is by Habitat's rules, as 0.2.0 did. It heeds only `up` and `units`."""

    @field_validator("leave_out", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        names = value.split(",") if isinstance(value, str) else value
        if not isinstance(names, list | tuple):
            return names
        return tuple(name for each in names if (name := str(each).strip()))
