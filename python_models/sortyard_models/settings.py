"""Settings that every kind of model shares, and how they are checked."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from sortyard_loaders.sql import suggest_name
from sortyard_models.errors import SettingError

# Raise this when the same text would give other terms.
TERM_VERSION = 2

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
GroupCount = Annotated[int, Field(ge=2, le=1000)]


class Checked(BaseModel):
    """Values that a user wrote. A mistake in them gives one message."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def check(cls, values: Any, *beside: str) -> Self:
        """`beside` are other names that may stand in the same place, for a suggestion."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = error.errors()
        first = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
        if not first["loc"]:
            raise SettingError(f"Bad settings: {first['msg'].removeprefix('Value error, ')}.")
        name = str(first["loc"][0])
        if first["type"] == "extra_forbidden":
            known = [field.alias or key for key, field in cls.model_fields.items()]
            message = f"Unknown setting `{name}`. {suggest_name(name, [*known, *beside])}"
        elif first["type"] == "missing":
            message = f"The setting `{name}` is required."
        else:
            rules = dict.fromkeys(p["msg"].lower() for p in problems if p["loc"][:1] == (name,))
            message = (
                f"Bad value {first['input']!r} for the setting `{name}`: {', or '.join(rules)}."
            )
        raise SettingError(message, name)


class Settings(Checked):
    """A change to any field causes a refit, unless `not_fitted` names the field."""

    not_fitted: ClassVar[frozenset[str]] = frozenset({"max_changed_share", "max_drift"})

    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    max_changed_share: Annotated[float, Field(ge=0)] | None = 0.2
    max_drift: Annotated[float, Field(ge=0)] | None = 0.05
    upstream: dict[str, JsonValue] = {}

    @classmethod
    def from_fit(cls, stored: Mapping[str, Any]) -> Self:
        """The settings with which a stored fit was made."""
        return cls.model_validate({name: stored[name] for name in stored.keys() & cls.model_fields})

    def fitted(self) -> dict[str, Any]:
        """The settings that decide what a fit learns."""
        return self.model_dump(mode="json", exclude=set(self.not_fitted))


class TermSettings(Settings):
    """How documents become terms, and which terms a model keeps."""

    input: Literal["text", "tokens", "baskets"] = "text"
    phrases: bool = False
    language: str | list[str] | None = "auto"
    clean: bool = True
    stop_words: list[str] = []
    keep_words: list[str] = []
    keep_numbers: bool = False
    min_df: Positive | Literal["auto"] = "auto"
    max_df: Positive = 0.5
    max_features: Count | None = 20_000

    @model_validator(mode="before")
    @classmethod
    def _keep_every_item(cls, values: Any) -> Any:
        """Items in a basket are not words: none is noise, however common, rare or numeric."""
        if isinstance(values, dict) and values.get("input") == "baskets":
            keep_all = {"language": None, "keep_numbers": True, "min_df": 1, "max_df": 1}
            return {**keep_all, "max_features": 50_000, **values}
        return values

    def fitted(self) -> dict[str, Any]:
        fitted = super().fitted()
        return fitted | {"term_version": TERM_VERSION} if fitted.get("input") == "text" else fitted


class SweepSettings(Settings):
    """How many groups there are, and which values of k are compared."""

    not_fitted = Settings.not_fitted | {"sweep", "sweep_k", "sweep_folds", "sweep_rows"}

    sweep: bool = False
    sweep_k: Annotated[list[GroupCount], Field(min_length=1)] | None = None
    sweep_folds: Annotated[int, Field(ge=1, le=20)] = 1
    sweep_rows: Annotated[int, Field(ge=10)] | None = 5000
    k: GroupCount | Literal["auto"] = "auto"
    anchored: bool = True
