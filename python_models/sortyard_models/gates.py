"""The limits that a model must keep to be published. Null turns one off."""

from pydantic import FiniteFloat

from sortyard_models.settings import Checked


class Gates(Checked):
    min_rows: int | None = 1
    min_score: FiniteFloat | None = 0
    min_lift: FiniteFloat | None = 0.001
    min_result_share: FiniteFloat | None = 0.5
    max_result_loss: FiniteFloat | None = 0.25
    max_label_loss: FiniteFloat | None = 0.25
    max_retired_share: FiniteFloat | None = 0.5
    max_regression: FiniteFloat | None = 0.1
    max_drift: FiniteFloat | None = 0.25

    def passes(self, gate: str, value: float) -> bool:
        """The package's test `gates` makes the same comparison, with the limits of its own run."""
        limit = getattr(self, gate)
        return bool(
            limit is None or (value >= limit if gate.startswith("min_") else value <= limit)
        )
