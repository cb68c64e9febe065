"""The settings of a multi-label classifier."""

from typing import Literal, Self

from pydantic import model_validator

from sortyard_models.settings import Count, Positive, Share, TermSettings


class LabelSettings(TermSettings):
    engine: Literal["linear"] = "linear"
    language: str | list[str] | None = None
    max_df: Positive = 1
    max_features: Count | None = 30_000
    keep_numbers: bool = True
    log_counts: bool = True
    regularization: Positive | None = None
    devtest_share: Share = 0.15
    test_share: Share = 0.15
    watch_split: bool = True

    @model_validator(mode="after")
    def _rows_are_left_to_train_on(self) -> Self:
        if self.devtest_share + self.test_share >= 1:
            raise ValueError("`devtest_share` and `test_share` leave no rows to train on")
        return self
