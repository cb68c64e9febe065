"""The settings of a classifier, and which of them each engine takes."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from sortyard_models.settings import Count, Positive, Settings, Share, TermSettings

if TYPE_CHECKING:
    from sortyard_models.embeddings.encoder import Encoder

_SHARED = {
    *Settings.model_fields,
    "engine",
    "devtest_share",
    "test_share",
    "watch_split",
    "single_label",
}
_TF_IDF = {*TermSettings.model_fields, "log_counts"}
_TRAINING = {"max_epochs", "patience", "choose_epoch_by", "learning_rate", "batch_size"}
_LAYERS = {"hidden_layers", "dropout"}
_WORDS = {"max_features", "max_length", "embedding_size", "embeddings", "freeze_embeddings"}
_ENCODER = {"encoder", "fine_tune", "max_length"}

# An engine's settings. Fine-tuning counts as an engine of its own, since it takes others.
_TAKEN = {
    "linear": _SHARED | _TF_IDF | {"regularization", "encoder"},
    "network": _SHARED | _TF_IDF | _TRAINING | _LAYERS,
    "lstm": _SHARED | _WORDS | _TRAINING | _LAYERS | {"lstm_units"},
    "bert": _SHARED | _ENCODER | {"regularization"},
    "fine-tuned bert": _SHARED | _ENCODER | _TRAINING,
}
# These ask for nothing, so they suit every engine.
_TURNED_OFF: list[tuple[str, Any]] = [("language", "none"), ("stop_words", []), ("phrases", False)]
_DEFAULTS: dict[str, dict[str, Any]] = {
    "linear": {"min_df": 1.0},
    "network": {"max_features": 8000, "learning_rate": 0.02},
    "lstm": {"max_features": 8000, "learning_rate": 0.015, "dropout": 0.5},
    "bert": {
        "encoder": "sentence-transformers/all-MiniLM-L6-v2",
        "max_length": 256,
        "learning_rate": 2e-5,
        "batch_size": 16,
        "max_epochs": 5,
        "patience": 2,
    },
}
# Pretrained vectors need gentler training than random ones.
_WITH_WORD_VECTORS = {"learning_rate": 0.005, "dropout": 0.3}


class LabelSettings(TermSettings):
    engine: Literal["linear", "network", "lstm", "bert"] = "linear"
    single_label: bool = False
    phrases: bool | Literal["auto"] = False  # type: ignore[assignment]
    language: str | list[str] | None = None
    min_df: Positive | Literal["auto"] = 2.0
    max_df: Positive = 1
    max_features: Count | None = 30_000
    keep_numbers: bool = True
    log_counts: bool = True
    regularization: Positive | None = None
    devtest_share: Share = 0.15
    test_share: Share = 0.15
    watch_split: bool = True

    max_epochs: Count = 40
    patience: Count | None = 4
    choose_epoch_by: Literal["f1", "loss"] = "f1"
    learning_rate: Positive = 0.001
    batch_size: Count = 64
    hidden_layers: list[Count] = Field(default=[])
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0

    max_length: Count = 100
    embedding_size: Count = 100
    lstm_units: list[Count] = Field(default=[120], min_length=1)
    embeddings: str | None = None
    freeze_embeddings: bool = False

    encoder: Annotated[str, Field(min_length=1)] | None = None
    fine_tune: bool = False

    @property
    def variant(self) -> str:
        return "fine-tuned bert" if self.engine == "bert" and self.fine_tune else self.engine

    @property
    def is_linear(self) -> bool:
        return self.variant in ("linear", "bert")

    @property
    def sentence_encoder(self) -> Encoder | None:
        from sortyard_models.embeddings.encoder import Encoder

        length = self.max_length if self.engine == "bert" else None
        return Encoder(self.encoder, length, self.fine_tune) if self.encoder else None

    @model_validator(mode="wrap")
    @classmethod
    def _fit_the_engine(cls, values: Any, validate: Any) -> Any:
        """Refuses what the engine does not take, and fills in its own defaults."""
        settings = validate(values)
        given = values.items() if isinstance(values, dict) else ()
        asked = [name for name, value in given if (name, value) not in _TURNED_OFF]
        if foreign := [name for name in asked if name not in _TAKEN[settings.variant]]:
            takers = [variant for variant in _TAKEN if foreign[0] in _TAKEN[variant]]
            raise ValueError(
                f"the setting `{foreign[0]}` does not apply to the engine `{settings.engine}`"
                f"{' with `fine_tune`' if settings.variant != settings.engine else ''}, "
                f"only to {', '.join(takers)}"
            )
        defaults = _DEFAULTS.get(settings.engine, {})
        if (settings.engine, settings.input) == ("linear", "text"):
            defaults = defaults | {"phrases": "auto"}
        if settings.embeddings is not None:
            defaults = defaults | _WITH_WORD_VECTORS
        unset = defaults.keys() - settings.model_fields_set
        return settings.model_copy(update={name: defaults[name] for name in unset})

    @model_serializer(mode="wrap")
    def _only_the_engines(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {
            name: value for name, value in serialize(self).items() if name in _TAKEN[self.variant]
        }

    @model_validator(mode="after")
    def _rows_are_left_to_train_on(self) -> Self:
        if self.devtest_share + self.test_share >= 1:
            raise ValueError("`devtest_share` and `test_share` leave no rows to train on")
        return self

    @model_validator(mode="after")
    def _bert_has_an_encoder(self) -> Self:
        if self.engine == "bert" and "encoder" in self.model_fields_set and not self.encoder:
            raise ValueError("the engine `bert` needs an `encoder`")
        return self

    @model_validator(mode="after")
    def _frozen_embeddings_are_pretrained(self) -> Self:
        if self.freeze_embeddings and self.embeddings is None:
            raise ValueError("`freeze_embeddings` needs `embeddings`, or they would stay random")
        return self
