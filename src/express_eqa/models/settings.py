"""Which model plays each role, and how it is run."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from express_eqa.base.components import Component
from express_eqa.base.dotted import flatten, nest
from express_eqa.base.errors import EqaError, MissingExtra, missing_extra
from express_eqa.base.schema import Settings
from express_eqa.models.hardware import Precision, fastest_precision
from express_eqa.models.hosted.settings import BaseUrl, RequestFields, ServerSettings, VariableName
from express_eqa.models.local.settings import LocalSettings
from express_eqa.models.protocols import CHAT_ROLES, OTHER_ROLES, ROLES
from express_eqa.models.providers import BUILT_IN, PROVIDERS

_SHARED = (*ServerSettings.model_fields, *LocalSettings.model_fields)
_OF_ONE_SERVER = ("server_name", "request", "headers")
_WITHOUT_LOCAL_MODELS = (
    "Or use hosted models alone: --agent fine-eqa --perception vlm --model openai:MODEL --judge openai:MODEL"
)


def _model_name(name: str) -> str:
    provider, _, model = name.partition(":")
    if not provider or not model.strip():
        raise ValueError(
            f"a model is written PROVIDER:MODEL, such as hf:REPO_OR_FOLDER or openai:MODEL, not {name!r}"
        )
    return name


ModelName = Annotated[str, AfterValidator(_model_name)]


def role_key(role: str) -> str:
    """The dotted key, within the models' settings, that names the model of `role`."""
    if role in (*OTHER_ROLES, "chat"):
        return role
    return f"{role}.model" if role in CHAT_ROLES else f"roles.{_role_name(role)}.model"


def _role_name(role: str) -> str:
    if not re.fullmatch(r"[\w-]+", role) or role == "precision":
        raise EqaError(f"{role!r} cannot name a model role. Use letters, digits, _ and -, as in planner.")
    return role


class Price(Settings):
    """Dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class RoleSettings(Settings):
    """One role's departures from the shared settings. A plain string stands for `model`."""

    model_config = ConfigDict(hide_input_in_errors=True)

    model: ModelName | None = None
    base_url: BaseUrl | None = None
    server_name: str | None = None
    key_variable: VariableName | None = None
    request: RequestFields = Field(default_factory=dict)
    headers: dict[str, str | None] = Field(default_factory=dict, repr=False)
    price: Price | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) or value is None else value


@dataclass(frozen=True)
class Endpoint:
    """The model that plays a role."""

    model: str
    name: str
    """The model without its provider."""
    task: str
    provider: Component
    settings: Any
    """The provider's."""
    price: Price | None

    @property
    def is_local(self) -> bool:
        return bool(getattr(self.provider.source, "local", False))


class ModelSettings(ServerSettings, LocalSettings):
    """The models of a run. The keys of `hf:` and `openai:` also reach other providers that have them."""

    chat: ModelName = "hf:HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
    """For every chat role that names no model of its own: `hf:REPO_OR_FOLDER` or `openai:MODEL`, say."""
    price: Price | None = None
    """The price of the `chat` model, if it is hosted."""

    ranking: RoleSettings = RoleSettings()
    perception: RoleSettings = RoleSettings()
    stop: RoleSettings = RoleSettings()
    answer: RoleSettings = RoleSettings()
    writer: RoleSettings = RoleSettings()
    judge: RoleSettings = RoleSettings()
    roles: dict[str, RoleSettings] = Field(default_factory=dict)
    """Chat roles under names of your own."""

    embedding: ModelName = "hf:google/siglip2-base-patch16-224"
    """A fixed-resolution SigLIP or SigLIP 2 model."""
    sentence: ModelName = "hf:sentence-transformers/all-MiniLM-L6-v2"
    """A text encoder whose tokens' mean is the sentence's embedding."""
    entailment: ModelName = "hf:MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    """A natural-language-inference classifier."""

    providers: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Further providers' settings, by name. `class` says what a name stands for, if it is not installed."""

    cache: bool = True
    """Keep replies on disk, and repeat no call."""
    cache_limit: float = Field(5.0, gt=0)
    """Gigabytes. Past it, what has gone unused the longest is removed."""
    spending_cap: float | None = Field(None, gt=0)
    """Dollars, by the prices given. No paid call starts once this much is spent."""

    @model_validator(mode="after")
    def _find_every_provider(self) -> Self:
        for role in self.roles:
            if _role_name(role) in (*ROLES, "chat"):
                raise EqaError(f"Set the role {role} as models.{role_key(role)}, not under models.roles.")
        for name, values in self.providers.items():
            if name in BUILT_IN:
                raise EqaError(
                    f"The settings of {name}: models lie directly under models, as in models.timeout."
                )
            if "class" not in values and name not in (known := PROVIDERS["chat"].names()):
                raise EqaError(
                    f"No provider {name!r} is installed, only {', '.join(known)}. "
                    f"Say what it is with models.providers.{name}.class=module:Class."
                )
        for role in (*ROLES, *self.roles):
            self.endpoint(role)
        return self

    def endpoint(self, role: str) -> Endpoint:
        """The model that plays `role`, with its provider and that provider's settings."""
        task = role if role in OTHER_ROLES else "chat"
        own = getattr(self, role) if role in CHAT_ROLES else self.roles.get(_role_name(role), _NO_DEPARTURES)
        model = own.model or getattr(self, task)
        prefix, name = self._split(model)
        given = dict(self.providers.get(prefix, {}))
        provider = PROVIDERS[task].resolve(given.pop("class", prefix))
        settings = provider.configure(self._values_for(provider, given, own), f"models.providers.{prefix}.")
        price = own.price or (self.price if model == self.chat else None)
        return Endpoint(model, name, task, provider, settings, price)

    def with_model(self, role: str, model: str) -> Self:
        """These settings with `role` played by `model`."""
        values = flatten(self.model_dump(exclude_unset=True, exclude={"providers"})) | {role_key(role): model}
        try:
            return self.model_validate(nest(values) | {"providers": self.providers})
        except ValidationError as error:
            raise EqaError(f"{role}: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None

    def share_of_cap(self, shards: int) -> Self:
        """The settings of one shard. Equal shares keep the cap with no disk or network in common."""
        return self.model_copy(update={"spending_cap": self.spending_cap and self.spending_cap / shards})

    def resolved(self, roles: Iterable[str], offered: Iterable[Precision] = ()) -> Self:
        """These settings with `precision: auto` made concrete, so that every worker computes alike.

        `offered` holds each worker's fastest precision, if they run elsewhere. All can do float32.
        """
        if self.precision != "auto" or not (concerned := self._with_precision(roles)):
            return self
        try:
            fastest = set(offered) or {fastest_precision(self.device)}
        except MissingExtra as error:
            raise self.lacking(error.extra, *concerned) from None
        return self.model_copy(update={"precision": fastest.pop() if len(fastest) == 1 else "float32"})

    def identity(self, roles: Iterable[str]) -> dict[str, str]:
        """Each role's model, and the precision if one uses it. The hub's identity adds the rest."""
        used = sorted(set(roles))
        models = {role: self.endpoint(role).model for role in used}
        return models | {"precision": self.resolved(used).precision} if self._with_precision(used) else models

    def lacking(self, extra: str, *roles: str) -> MissingExtra:
        """The error for `roles` whose models need an extra that is not installed."""
        named = " and ".join(f"the role {role!r} ({self.endpoint(role).model})" for role in roles)
        hosted = " ".join(f"--model {role}=openai:MODEL" for role in roles)
        advice = _WITHOUT_LOCAL_MODELS if set(roles) & set(OTHER_ROLES) else f"Or use a server: {hosted}"
        return missing_extra(extra, f"Running {named}", advice)

    def _with_precision(self, roles: Iterable[str]) -> list[str]:
        return [role for role in roles if isinstance(self.endpoint(role).settings, LocalSettings)]

    def _split(self, model: str) -> tuple[str, str]:
        """A model's own name may hold colons, and so does a provider that is written `module:Class`."""
        prefix, _, name = model.partition(":")
        if prefix in BUILT_IN or prefix in self.providers or prefix in PROVIDERS["chat"].names():
            return prefix, name
        cls, _, rest = name.partition(":")
        if not rest:
            raise EqaError(
                f"Unknown provider {prefix!r} in the model {model!r}. Write PROVIDER:MODEL, such as "
                f"openai:{model}, with one of: {', '.join(PROVIDERS['chat'].names())}, module:Class."
            )
        return f"{prefix}:{cls}", rest

    def _values_for(self, provider: Component, given: Mapping[str, Any], own: RoleSettings) -> dict[str, Any]:
        """The shared keys that it has, then its own settings, then the role's."""
        if provider.settings_type is None or provider.source is not provider.cls:
            return dict(given)
        keys = provider.settings_type.model_fields.keys() & _SHARED
        elsewhere = own.base_url not in (None, self.base_url)
        shared = self.model_dump(include=keys - set(_OF_ONE_SERVER * elsewhere), exclude_unset=True)
        departures = own.model_dump(include=keys, exclude_defaults=True)
        return nest(flatten(shared) | flatten(given) | flatten(departures))


_NO_DEPARTURES = RoleSettings()
