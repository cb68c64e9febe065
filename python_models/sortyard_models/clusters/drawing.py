"""What a picture of a clustering needs: a sample of rows and the centroids, in one plane."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.clusters.recipes import Points
from sortyard_models.projection import principal_axes


@dataclass(frozen=True)
class Plane:
    names: list[str]
    axes: NDArray[np.float64]  # (n_features, 2)
    origin: NDArray[np.float64]

    @staticmethod
    def through(sample: Points, features: list[dict[str, Any]]) -> Plane:
        """One or two features are drawn in their own units, and more by principal components."""
        if len(features) > 2:
            axes = principal_axes(sparse.csr_array(sample).toarray())
            return Plane(
                ["first principal component", "second principal component"], axes, np.zeros(2)
            )
        axes, origin, names = np.zeros((len(features), 2)), np.zeros(2), ["", ""]
        for index, feature in enumerate(features):
            axes[index, index], origin[index] = feature["scale"], feature["center"]
            names[index] = feature["feature"] + ", on a log scale" * bool(feature.get("log_unit"))
        return Plane(names, axes, origin)

    def place(self, points: Points) -> dict[str, NDArray[np.float64]]:
        x, y = (points @ self.axes + self.origin).T
        return {"x": x, "y": y}
