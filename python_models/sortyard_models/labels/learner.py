"""Fits a multi-label classifier, and scores it on the splits as they are at that moment."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.drift import PROFILE_ROWS, Profile
from sortyard_models.errors import ModelError
from sortyard_models.fits import Learner, Refit, score_records
from sortyard_models.labels.engine import Documents, Examples, Probabilities
from sortyard_models.labels.metrics import Tally
from sortyard_models.labels.scoring import batches, engine_for
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.rows import Mask, Rows, evenly_spaced, positions
from sortyard_models.stored import HISTORY, NUMBERS, TEXTS, StoredFit, records

MOST_LABELS = 5000
# With this many examples, a label that the fit never saw is a reason to refit.
NEW_LABEL_EXAMPLES = 5
SCORED_SPLITS = ("train", "devtest", "test")
FLOATS = pa.list_(pa.float32())
LABEL_SCORES = records(
    split=pa.string(),
    label=pa.string(),
    document_count=pa.int64(),
    predicted_count=pa.int64(),
    **dict.fromkeys(("precision", "recall", "f1", "hamming_loss", "brier"), pa.float64()),
)


@dataclass(frozen=True)
class LabelLearner(Learner):
    parameters: ClassVar[pa.Schema] = pa.schema(
        {
            "training_splits": TEXTS,  # of `training_keys`
            "labels": TEXTS,
            "thresholds": FLOATS,
            "terms": TEXTS,
            "idf": NUMBERS,
            "weights": pa.list_(FLOATS),  # by term, then by label
            "intercepts": FLOATS,
            "regularization": pa.float64(),
            "network_weights": pa.binary(),  # an npz file, for every engine but `linear`
            "encoder_digest": pa.string(),
            "top_terms": records(label=pa.string(), term=pa.string(), weight=pa.float64()),
            "epochs": records(
                epoch=pa.int32(), split=pa.string(), metric=pa.string(), value=pa.float64()
            ),
            "chosen_epoch": pa.int32(),
            "baseline_scores": HISTORY.field("scores").type,
            "label_scores": LABEL_SCORES,
            "baseline_label_scores": LABEL_SCORES,
        }
    )

    settings: LabelSettings
    rows: Rows
    documents: Documents
    vocabulary: pa.Table
    examples: pa.Table  # `split, labels, has_copy_in_training`, in the order of the keys
    wording: str | None = None

    def identity(self) -> dict[str, Any]:
        return {**self.settings.fitted(), **engine_for(self.settings).identity()}

    def fit(self, refit: Refit) -> dict[str, Any]:
        engine = engine_for(self.settings)
        splits = self.examples["split"].combine_chunks()
        is_in = {split: np.asarray(pc.equal(splits, split)) for split in SCORED_SPLITS}
        labels = self._trainable_labels(is_in["train"])
        # Labels that training never saw cannot be predicted, and count against the scores.
        others = self._distinct_labels(is_in["devtest"] | is_in["test"])
        all_labels = pa.concat_arrays([labels, others.filter(positions(others, labels) < 0)])
        truth = self._truth(all_labels)

        columns = engine.learn_encoding(self.documents, self.vocabulary, is_in["train"])
        columns |= {"labels": labels, "training_splits": splits}
        encoding = StoredFit.build(columns, self.parameters)
        encoded = engine.encode(self.documents, encoding, None)
        has_result = encoded.statuses == "ok"
        train, devtest = (np.flatnonzero(is_in[split] & has_result) for split in SCORED_SPLITS[:2])
        trained = engine.train(
            encoding,
            Examples(encoded.features[train], truth[train][:, : len(labels)]),
            Examples(encoded.features[devtest], truth[devtest][:, : len(labels)]),
        )
        columns |= trained.columns
        fit = StoredFit.build(columns, self.parameters)

        predict = engine.predictor(fit)
        scored = {
            split: batches(predict, encoded, np.flatnonzero(is_in[split]))
            for split in SCORED_SPLITS
        }
        no_result = np.flatnonzero(is_in["devtest"] & ~has_result)
        nothing = np.zeros((len(no_result), len(labels)), dtype=np.float32)
        scored["devtest"] = iter([(devtest, trained.devtest_probabilities), (no_result, nothing)])
        prevalence = truth[is_in["train"]][:, : len(labels)].mean(axis=0)
        evaluation = _evaluate(scored, truth, all_labels, fit.vector("thresholds"), prevalence)

        # New rows are compared with rows that the fit has not learned from, where there are any.
        reference = is_in["test"] if is_in["test"].any() else is_in["train"]
        profile = self.profile(fit, evenly_spaced(reference, PROFILE_ROWS))
        return {**columns, **evaluation, **profile.columns()}

    def profile(self, fit: StoredFit, rows: Mask) -> Profile:
        engine = engine_for(self.settings)
        encoded = engine.encode(self.documents, fit, rows)
        has_result = encoded.statuses == "ok"
        if not has_result.any():
            return Profile(encoded.unseen_share)
        probabilities = engine.predictor(fit)(encoded.features[np.flatnonzero(has_result)])
        scored = np.flatnonzero(rows)[has_result]
        is_labelled = self.examples["labels"].is_valid().to_numpy()[scored]
        truth = self._truth(fit.array("labels"))[scored].toarray()
        # A label that the fit never saw is a reason of its own, once it has enough examples.
        given = pc.list_value_length(self.examples["labels"]).fill_null(0).to_numpy()[scored]
        errors = (probabilities - truth)[is_labelled & (truth.any(axis=1) | (given == 0))]
        brier = float(np.square(errors).mean()) if len(errors) else None
        totals = probabilities.sum(axis=0, dtype=np.float64)
        return Profile(encoded.unseen_share, brier, totals / totals.sum())

    def coverage(self, fit: StoredFit) -> tuple[int, int]:
        return self.documents.corpus.coverage(fit)

    def teaching(self, fit: StoredFit) -> tuple[Mask, Mask]:
        splits = pa.array(SCORED_SPLITS)
        then, now = fit.array("training_splits"), self.examples["split"]
        return positions(then, splits) >= 0, positions(now, splits) >= 0

    def own_reason(self, fit: StoredFit, is_new: Mask) -> str | None:
        if self.settings.max_changed_share is None:
            return None
        trainable = self._distinct_labels(np.asarray(pc.equal(self.examples["split"], "train")))
        # Test rows change nothing that is learned, nor when.
        is_not_test = np.asarray(pc.not_equal(self.examples["split"], "test"))
        unknown = self._unknown_labels(fit, self.teaching(fit)[1] & is_not_test)
        ready = [
            label for label in trainable.to_pylist() if unknown.get(label, 0) >= NEW_LABEL_EXAMPLES
        ]
        return f"new labels: {', '.join(ready[:5])}" if ready else None

    def remarks(self, fit: StoredFit) -> list[str]:
        remarks = []
        if unknown := self._unknown_labels(fit, self.teaching(fit)[1]):
            shown = ", ".join(f"{label} ({unknown[label]})" for label in list(unknown)[:5])
            remarks.append(
                f"Labels that it cannot predict yet: {shown}{', …' if len(unknown) > 5 else ''}. "
                f"Each needs {NEW_LABEL_EXAMPLES} examples outside the test split."
            )
        if copied := pc.sum(self.examples["has_copy_in_training"]).as_py():
            remarks.append(
                f"Your split puts a copy or near copy of {copied:,} test rows among the training "
                "rows, which flatters the test scores."
            )
        if not any(score["split"] == "test" for score in fit.value("scores")):
            remarks.append(
                "There is no test score, since no labelled row was in the test split. "
                "Label more different texts, and refit."
            )
        return remarks

    def _unknown_labels(self, fit: StoredFit, rows: Mask) -> dict[str, int]:
        """With their numbers of examples, the commonest first."""
        given = pc.list_flatten(self.examples["labels"].filter(rows))
        counts = given.filter(positions(given, fit.array("labels")) < 0).value_counts().to_pylist()
        return {
            row["values"]: row["counts"] for row in sorted(counts, key=lambda row: -row["counts"])
        }

    def _distinct_labels(self, rows: Mask) -> pa.Array:
        return pc.list_flatten(self.examples["labels"].filter(rows)).unique().sort().cast("string")

    def _trainable_labels(self, is_train: Mask) -> pa.Array:
        labels = self._distinct_labels(is_train)
        if not len(labels):
            cause = "has a label" if is_train.any() else "has labels and is in the `train` split"
            raise ModelError(f"There is nothing to train on: no training row {cause}.")
        if len(labels) > MOST_LABELS:
            raise ModelError(
                f"There are {len(labels):,} different labels, such as {labels[0].as_py()!r}; the "
                f"limit is {MOST_LABELS:,}. Check the labels' column and their separator."
            )
        return labels

    def _truth(self, labels: pa.Array) -> sparse.csr_array:
        lists = self.examples["labels"].combine_chunks()
        rows = pc.list_parent_indices(lists).to_numpy().astype(np.int32)
        columns = positions(pc.list_flatten(lists), labels)
        known = columns >= 0
        cells = (np.ones(known.sum(), dtype=np.float32), (rows[known], columns[known]))
        return sparse.csr_array(cells, shape=(len(lists), len(labels))).sign()


def _evaluate(
    scored: dict[str, Any],
    truth: sparse.csr_array,
    all_labels: pa.Array,
    thresholds: NDArray[np.float32],
    prevalence: NDArray[np.float32],
) -> dict[str, Any]:
    """Scores of the classifier, and of a baseline that always predicts the commonest labels."""
    # As many labels as a training document has on average.
    commonest = np.argsort(-prevalence, kind="stable")[: max(round(float(prevalence.sum())), 1)]
    is_common = np.isin(np.arange(len(prevalence)), commonest)
    columns: dict[str, list[Any]] = defaultdict(list)
    padding = ((0, 0), (0, len(all_labels) - len(thresholds)))
    split_batches: Iterable[tuple[NDArray[np.intp], Probabilities]]
    for split, split_batches in scored.items():
        model, baseline = Tally(len(all_labels)), Tally(len(all_labels))
        for rows, probabilities in split_batches:
            actual = truth[rows].toarray() > 0
            is_predicted = (probabilities >= thresholds) & (probabilities > 0)
            model.add(actual, np.pad(probabilities, padding), np.pad(is_predicted, padding))
            baseline.add(
                actual,
                np.broadcast_to(np.pad(prevalence[None], padding), actual.shape),
                np.broadcast_to(np.pad(is_common[None], padding), actual.shape),
            )
        for prefix, tally in (("", model), ("baseline_", baseline)):
            columns[f"{prefix}scores"] += score_records(tally.scores(), split)
            columns[f"{prefix}label_scores"] += [
                {"split": split, "label": label, **scores}
                for label, scores in zip(all_labels.to_pylist(), tally.label_scores(), strict=False)
            ]
    return columns
