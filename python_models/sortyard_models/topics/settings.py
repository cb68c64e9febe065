"""The settings of a topic model."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from sortyard_models.settings import Share, SweepSettings, TermSettings

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Examples = Annotated[
    list[Words], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(min_length=1)
]


class TopicSettings(TermSettings, SweepSettings):
    not_fitted = TermSettings.not_fitted | SweepSettings.not_fitted | {"relevance_lambda"}

    engine: Literal["native", "embedding", "gensim", "sklearn"] = "native"
    encoder: Words | None = None
    seeds: dict[Words, Examples] = Field(default={})
    relevance_lambda: Share = 0.6

    @model_validator(mode="before")
    @classmethod
    def _sweep_the_fits_sample(cls, values: Any) -> Any:
        """Groups by meaning come out coarser in a smaller sample."""
        is_embedding = isinstance(values, dict) and values.get("engine") == "embedding"
        return {"sweep_rows": None, **values} if is_embedding else values

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.engine == "embedding" and self.input == "baskets":
            raise ValueError("the engine `embedding` reads words, so baskets need another")
        if self.encoder and (self.engine, self.input) != ("embedding", "text"):
            raise ValueError("`encoder` needs `engine: embedding`, and prose to read")
        if self.k != "auto" and len(self.seeds) >= self.k:
            raise ValueError(f"k must be above the number of `seeds`, {len(self.seeds)}")
        return self
