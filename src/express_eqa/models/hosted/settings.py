"""The settings of `openai:` models."""

import json
import os
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, JsonValue

from express_eqa.base.dotted import nest
from express_eqa.base.errors import EqaError
from express_eqa.base.schema import Settings

_OURS = ("model", "messages", "stream")


def _base_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("a base URL looks like http://127.0.0.1:8000/v1")
    if parts.username or parts.password or parts.query:
        raise ValueError("a base URL may hold no password or query; keys go in an environment variable")
    return url.rstrip("/")


def _variable_name(name: str) -> str:
    if not name.isidentifier() or name != name.upper():
        raise ValueError("give the upper-case name of the environment variable, not the key that it holds")
    return name


def _typed(value: Any) -> Any:
    """The command line and settings files give text, and a server tells `false` from `"false"`."""
    if isinstance(value, dict):
        return {name: _typed(inner) for name, inner in nest(value).items()}
    if isinstance(value, list):
        return [_typed(inner) for inner in value]
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value.lower() if value.lower() in ("true", "false") else value)
    except ValueError:
        return value


def _request_fields(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := [name for name in _OURS if name in fields]:
        raise ValueError(f"the request's {taken[0]} cannot be set")
    return fields


BaseUrl = Annotated[str, AfterValidator(_base_url)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
RequestFields = Annotated[dict[str, JsonValue], AfterValidator(_request_fields)]


class ServerSettings(Settings):
    model_config = ConfigDict(hide_input_in_errors=True)

    base_url: BaseUrl | None = None
    """The server of `openai:` models. Unset means `$OPENAI_BASE_URL`, or else OpenAI."""
    server_name: str | None = None
    """Stands for the base URL in a run's identity and in the cache, so that copies of a server are one."""
    key_variable: VariableName | None = None
    """The environment variable that holds the server's key. Unset means `OPENAI_API_KEY`."""
    request: RequestFields = Field(default_factory=dict)
    """Fields to set in every request. Null leaves one out."""
    headers: dict[str, str | None] = Field(default_factory=dict, repr=False)
    """Headers to set in every request. `$NAME` is read from the environment, and null leaves one out."""
    timeout: float = Field(120.0, gt=0)
    """Seconds for a whole request, to the last byte of its reply."""
    retries: int = Field(8, ge=0)
    """Further attempts after a server's error or unusable reply."""
    backoff: float = Field(0.5, ge=0)
    """Seconds before the first retry. It doubles each time, up to a minute."""

    @property
    def fields(self) -> dict[str, Any]:
        """`request` as it is sent."""
        return dict(_typed(self.request))

    @property
    def url(self) -> str:
        try:
            return _base_url(
                self.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
            )
        except ValueError as error:
            raise EqaError(f"OPENAI_BASE_URL is not valid: {error}.") from None
