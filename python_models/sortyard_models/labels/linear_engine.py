"""The default engine: a linear model of TF-IDF rows, an encoder's vectors, or both."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.corpus import ordered_vocabulary
from sortyard_models.embeddings import static
from sortyard_models.labels import linear
from sortyard_models.labels.engine import (
    Documents,
    Encoded,
    Examples,
    Probabilities,
    Trained,
    check_encoder,
    text_statuses,
)
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.resources import thread_count
from sortyard_models.rows import Mask, positions
from sortyard_models.stored import StoredFit

TOP_TERMS = 20
# The length of an encoder's vector, beside the terms' length of 1.
ENCODER_LENGTH = 2.0
# Word pairs are worth a try where they make up this share of the features.
LEAST_PAIR_SHARE = 0.05
_ENDING = re.compile(r"(?<=\w\w\w)(ing|ed|es|s|e)\b")


@dataclass(frozen=True)
class TfIdfEncoding:
    settings: LabelSettings

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        terms, idf = ordered_vocabulary(vocabulary)
        return {"terms": terms, "idf": idf}

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        matrix = documents.corpus.matrix(fit.array("terms"), rows)
        features = matrix.unit_tf_idf(fit.vector("idf"), log_counts=self.settings.log_counts)
        return Encoded(features, matrix.statuses(), matrix.unseen_share())


class LinearEngine(TfIdfEncoding):
    """The frozen `bert` is this one with an encoder and no terms."""

    def identity(self) -> dict[str, Any]:
        encoder = self.settings.sentence_encoder
        files = {"encoder_digest": encoder.digest} if encoder else {}
        return {"algorithm_version": linear.ALGORITHM_VERSION, **files}

    def learn_encoding(
        self, documents: Documents, vocabulary: pa.Table, is_train: Mask
    ) -> dict[str, Any]:
        columns = {"encoder_digest": self.identity().get("encoder_digest")}
        if self.settings.engine == "bert":
            return columns
        terms, idf = ordered_vocabulary(vocabulary)
        more = self._further_words(terms)
        return columns | {
            "terms": pa.concat_arrays([terms, more]),
            "idf": np.pad(idf, (0, len(more)), "maximum"),
            "corpus_term_count": len(terms),
        }

    def _further_words(self, terms: pa.Array) -> pa.Array:
        """Common words, and forms of known ones. No text has had them, but they have vectors."""
        settings = self.settings
        is_pruned = (settings.min_df, settings.max_df) != (1, 1) or settings.language not in (
            None,
            "none",
        )
        if is_pruned or settings.input != "text":
            return pa.array([], pa.string())
        known = {*terms.to_pylist(), *map(str.casefold, settings.stop_words)}
        forms = [form for term in terms.to_pylist() for form in english_forms(term)]
        words = [word for word in dict.fromkeys(static.common_words() + forms) if word not in known]
        return pa.array(
            words[: settings.max_features and max(settings.max_features - len(terms), 0)],
            pa.string(),
        )

    def encode(self, documents: Documents, fit: StoredFit, rows: Mask | None) -> Encoded:
        words = super().encode(documents, fit, rows) if fit.has("terms") else None
        if not self.settings.sentence_encoder and words:
            return words
        assert documents.embedder
        check_encoder(documents.embedder.encoder, fit)
        keys = documents.corpus.keys if rows is None else documents.corpus.keys.filter(rows)
        vectors = sparse.csr_array(ENCODER_LENGTH * documents.embedder.embed(keys))
        features = sparse.hstack([words.features, vectors], format="csr") if words else vectors
        return Encoded(
            features, text_statuses(documents.texts(rows)), words.unseen_share if words else None
        )

    def train(self, encoding: StoredFit, train: Examples, devtest: Examples) -> Trained:
        described = self._describe(encoding, train.features)
        fitted = linear.fit(
            train.features,
            train.labels,
            devtest.features,
            devtest.labels,
            unlabelled=train.unlabelled,
            columns=described,
            is_single=self.settings.single_label,
            regularization=self.settings.regularization,
            seed=self.settings.seed,
            threads=thread_count(),
        )
        weights, encoder_weights = np.split(fitted.weights, [described.term_count])
        columns = {
            name: getattr(fitted, name) for name in ("intercepts", "thresholds", "regularization")
        }
        columns["encoder_weights"] = encoder_weights if len(encoder_weights) else None
        if encoding.has("terms"):
            is_kept = np.arange(len(weights)) < encoding.value("corpus_term_count")
            is_kept |= fitted.uses_vectors
            if described.is_pair is not None and not fitted.uses_pairs:
                is_kept &= ~described.is_pair
            # Only a word that some example had is shown as speaking for a label.
            is_seen = (
                np.bincount(train.features.indices, minlength=len(weights))[: len(weights)] > 0
            )
            columns |= {
                "terms": encoding.array("terms").filter(is_kept),
                "idf": encoding.vector("idf")[is_kept],
                "corpus_term_count": int(is_kept[: encoding.value("corpus_term_count")].sum()),
                "weights": weights[is_kept],
                "top_terms": top_terms(encoding, weights * is_seen[:, None]),
            }
        return Trained(columns, fitted.devtest_probabilities, fitted.train_probabilities)

    def _describe(self, encoding: StoredFit, features: sparse.csr_array) -> linear.Columns:
        if not encoding.has("terms"):
            return linear.Columns(0)
        terms, idf = encoding.array("terms"), encoding.vector("idf")
        is_pair = np.asarray(pc.match_substring(terms, " ")) & bool(self.settings.phrases)
        is_pair &= (
            positions(
                terms, pa.array([w.casefold() for w in self.settings.keep_words], pa.string())
            )
            < 0
        )
        vectors = np.zeros((len(terms), static.DIMENSIONS), np.float32)
        vectors[~is_pair] = static.term_vectors(terms.filter(~is_pair).to_pylist())
        own = features[:, : len(terms)]
        of_corpus = terms[: encoding.value("corpus_term_count")]
        is_rarest = (idf == idf.max()) & (np.arange(len(terms)) < len(of_corpus))
        is_rarest &= (
            positions(terms, self._further_words(of_corpus.filter(~is_rarest[: len(of_corpus)])))
            < 0
        )
        is_open = (
            self.settings.phrases == "auto"
            and is_pair[own.indices].sum() > LEAST_PAIR_SHARE * own.nnz
        )
        return linear.Columns(
            len(terms),
            is_pair if is_open else None,
            static.folding(own, vectors, idf),
            _stems(terms.to_pylist()) if is_open else None,
            is_rarest,
        )

    def predictor(self, fit: StoredFit) -> Callable[[Any], Probabilities]:
        model = linear.LinearModel(
            weights=np.vstack(
                [fit.matrix(name) for name in ("weights", "encoder_weights") if fit.has(name)]
            ),
            intercepts=fit.vector("intercepts"),
            thresholds=fit.vector("thresholds"),
            regularization=fit.value("regularization"),
            is_single=self.settings.single_label,
        )
        return lambda features: linear.probabilities(features, model)


def _stems(terms: list[str]) -> sparse.csr_array:
    """In a short text, a word that another example had in another form is a large loss."""
    stems = pa.array([_ENDING.sub("", term) for term in terms]).dictionary_encode()
    return sparse.eye_array(len(stems.dictionary), dtype=np.float32, format="csr")[
        np.asarray(stems.indices)
    ]


def english_forms(term: str) -> list[str]:
    """Some are no words, and do no harm."""
    if not (len(term) > 3 and term.isascii() and term.isalpha()):
        return []
    stem = _ENDING.sub("", term)
    return [stem + ending for ending in ("", "e", "s", "es", "ed", "ing")]


def top_terms(encoding: StoredFit, weights: NDArray[np.float32]) -> list[dict[str, Any]]:
    """The terms that speak most for each label."""
    terms, count = encoding.value("terms"), min(TOP_TERMS, len(weights))
    return [
        {"label": label, "term": terms[row], "weight": float(column[row])}
        for label, column in zip(encoding.value("labels"), weights.T, strict=True)
        for row in np.argpartition(-column, count - 1)[:count]
        if column[row] > 0
    ]
