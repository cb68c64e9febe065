"""The plane in which a set of points is best drawn."""

import numpy as np
from numpy.typing import NDArray


def principal_axes(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The first two principal directions as columns. One that does not exist is zero."""
    _, _, directions = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    axes = np.zeros((points.shape[1], 2))
    for index, direction in enumerate(directions[:2]):
        # The sign is arbitrary. Fixing it keeps a picture from flipping between fits.
        axes[:, index] = direction * np.sign(direction[np.abs(direction).argmax()])
    return axes


def spread_in_plane(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Places whose distances follow the points' own. Principal axes alone would pile up the many
    points that are about as far from each other as from all the rest."""
    from scipy.spatial.distance import pdist, squareform
    from sklearn.manifold import smacof

    start = (points - points.mean(axis=0)) @ principal_axes(points)
    distances = squareform(pdist(points))
    if not distances.any():
        return np.asarray(start)
    return np.asarray(smacof(distances, init=start, n_init=1)[0])
