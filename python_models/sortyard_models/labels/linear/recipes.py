"""The choices that a fit makes, and the margins that each choice gives."""

from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array, hstack, vstack

from sortyard_models.embeddings.static import Vectors, unit_rows
from sortyard_models.labels.linear.latent import MAX_ROWS, latent_projection
from sortyard_models.labels.linear.margins import Margins, folded_margins
from sortyard_models.labels.linear.model import Columns

# The squared length of a row's latent features, for each unit of regularization. Labels that want
# strong regularization are diffuse, and gain from related terms; those that hang on a keyword want
# little of either. So one setting moves both.
LATENT_SHARE = 0.4
# The labels' means count less from so many examples a label on.
PROTOTYPE_EXAMPLES = 10
GUESSED_SHARE, GUESS_REGULARIZATION = 0.7, 3.0

Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Recipe:
    regularization: float
    uses_pairs: bool
    vector_length: float  # of a row's word vectors, beside its terms' length of 1
    uses_stems: bool = False
    uses_unlabelled: bool = False


@dataclass
class Trainer:
    """Learns from any of the rows, and scores any others."""

    all_features: csr_array  # of the labelled rows, and then of any unlabelled ones
    labels: csr_array
    columns: Columns
    is_single: bool
    seed: int
    pool: Executor
    _latents: dict[bytes, Vectors] = field(default_factory=dict)

    def of_commonest_labels(self, count: int) -> Trainer:
        """It shares this one's latent directions, which do not depend on the labels."""
        if self.labels.shape[1] <= count:
            return self
        commonest = np.argsort(-self.labels.sum(axis=0), kind="stable")[:count]
        return replace(self, labels=self.labels[:, commonest])

    def features(
        self, rows: Positions | slice, recipe: Recipe, *, as_new: bool = False
    ) -> csr_array:
        """A new document loses the terms that the vocabulary has only for its own sake."""
        left_out = [
            None if recipe.uses_pairs else self.columns.is_pair,
            self.columns.is_rarest if as_new else None,
        ]
        masks = [mask for mask in left_out if mask is not None]
        features = _take(self.all_features, rows)
        return _without(features, np.any(masks, axis=0)) if masks else features

    def scores(self, margins: Margins, rows: Positions, recipe: Recipe) -> NDArray[np.float32]:
        return margins.scores(self.features(rows, recipe, as_new=True))

    def _latent(self, rows: Positions) -> Vectors:
        """From these rows alone: a row that shaped the directions would score better on them."""
        for known, latent in self._latents.items():
            # Directions are learned from a sample of that size anyway.
            known_rows = np.frombuffer(known, np.intp)
            if len(known_rows) >= MAX_ROWS and np.isin(known_rows, rows).all():
                return latent
        if (key := rows.tobytes()) not in self._latents:
            words = self.features(rows, Recipe(0, uses_pairs=False, vector_length=0))
            if self.columns.term_count < words.shape[1]:
                words = words[:, : self.columns.term_count]
            self._latents[key] = latent_projection(words, seed=self.seed, pool=self.pool)
        return self._latents[key]

    def margins(self, rows: Positions, recipe: Recipe) -> Margins:
        features, labels = self.features(rows, recipe), self.labels[rows]
        latent = self._latent(rows) * np.float32((LATENT_SHARE * recipe.regularization) ** 0.5)
        margins = self._fit(features, labels, latent, recipe, recipe.regularization)
        if not recipe.uses_unlabelled:
            return margins
        # Self-training: the surer guesses among the unlabelled rows become examples too.
        unlabelled = self.features(slice(self.labels.shape[0], None), recipe)
        guessed, guesses = _surer_guesses(margins.scores(unlabelled))
        features = vstack([features, features, unlabelled[guessed]], format="csr")
        one_hot = eye_array(labels.shape[1], dtype=bool, format="csr")[guesses]
        labels = vstack([labels, labels, one_hot], format="csr")
        return self._fit(features, labels, latent, recipe, GUESS_REGULARIZATION)

    def _fit(
        self,
        features: csr_array,
        labels: csr_array,
        latent: Vectors,
        recipe: Recipe,
        regularization: float,
    ) -> Margins:
        vectors = latent[:, :0]
        if recipe.vector_length and self.columns.folding is not None:
            vectors = self.columns.folding * np.float32(recipe.vector_length)
        encoded = (0, features.shape[1] - self.columns.term_count), (0, 0)
        # Scores shrink towards the label's mean sign, not towards the decision boundary.
        offsets = (2 * label_rates(labels) - 1).astype(np.float32)
        stems = self.columns.stems if recipe.uses_stems else None
        wider = (
            features
            if stems is None
            else hstack([features, features[:, : stems.shape[0]] @ stems], format="csr")
        )
        margins = folded_margins(
            wider,
            labels,
            np.pad(np.hstack([latent, vectors]), ((0, wider.shape[1] - len(latent)), (0, 0))),
            offsets,
            regularization=regularization,
            seed=self.seed,
            pool=self.pool,
        )
        if stems is not None:
            own, of_stems = np.split(margins.weights, [features.shape[1]])
            margins = Margins(own + np.pad(stems @ of_stems, encoded), margins.intercepts)
        if not self.is_single:
            return margins
        # One label's scores are compared with another's, so its rate must count again.
        weights, intercepts = _prototypes(features, labels, np.pad(vectors, encoded))
        return Margins(margins.weights + weights, margins.intercepts + intercepts + offsets + 1)


def label_rates(labels: csr_array) -> NDArray[np.float64]:
    """Strictly between 0 and 1."""
    return np.asarray((labels.sum(axis=0) + 0.5) / (labels.shape[0] + 1))


def _prototypes(
    features: csr_array, labels: csr_array, vectors: Vectors
) -> tuple[Vectors, Vectors]:
    """Weights and intercepts for a row's likeness to each label's mean.

    Margins rest on the few examples at a label's edge. With few examples, the mean is steadier.
    """
    sizes, overall = labels.sum(axis=0), features.mean(axis=0)
    sums = (labels.T.astype(np.float32) @ features).toarray()
    means = np.where(sizes[:, None], sums / np.maximum(sizes, 1)[:, None] - overall, 0).astype(
        np.float32
    )
    weights = unit_rows(means).T + vectors @ unit_rows(means @ vectors).T
    weights *= np.float32(min(1, (PROTOTYPE_EXAMPLES / sizes.mean()) ** 0.5))
    return weights, (-overall @ weights).astype(np.float32)


def _surer_guesses(scores: NDArray[np.float32]) -> tuple[Positions, Positions]:
    """Rows and their labels. Each label keeps the same share, so that none crowds out another."""
    guesses, ordered = scores.argmax(axis=1), np.sort(scores, axis=1)
    order = np.lexsort((ordered[:, -2] - ordered[:, -1], guesses))
    sizes = np.bincount(guesses)
    places = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
    rows = order[places + 1 <= GUESSED_SHARE * np.repeat(sizes, sizes)]
    return rows, guesses[rows]


def _take(features: csr_array, rows: Positions | slice) -> csr_array:
    """Without a copy for the first rows, which is what the largest fits learn from."""
    if isinstance(rows, slice) or not np.array_equal(rows, np.arange(len(rows))):
        return features[rows]
    first = csr_array((len(rows), features.shape[1]), dtype=features.dtype)
    first.indptr = features.indptr[: len(rows) + 1]
    first.data, first.indices = features.data[: first.nnz], features.indices[: first.nnz]
    return first


def _without(features: csr_array, is_left_out: NDArray[np.bool_]) -> csr_array:
    """The terms that are left have unit length again. An encoder's columns lie after them."""
    kept = features.copy()
    is_term = kept.indices < len(is_left_out)
    kept.data[is_term] *= ~is_left_out[kept.indices[is_term]]
    squares = csr_array((kept.data**2 * is_term, kept.indices, kept.indptr), kept.shape)
    lengths = np.repeat(np.sqrt(squares.sum(axis=1)), np.diff(kept.indptr))
    kept.data /= np.where(is_term & (lengths > 0), lengths, 1)
    kept.eliminate_zeros()
    return kept
