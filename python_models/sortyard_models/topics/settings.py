"""The settings of a topic model."""

from typing import Literal

from sortyard_models.settings import Share, SweepSettings, TermSettings


class TopicSettings(TermSettings, SweepSettings):
    not_fitted = TermSettings.not_fitted | SweepSettings.not_fitted | {"relevance_lambda"}

    engine: Literal["native", "gensim", "sklearn"] = "native"
    relevance_lambda: Share = 0.6
