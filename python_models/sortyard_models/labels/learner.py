"""Fits a classifier, and scores it on the splits as they are at that moment."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sortyard_models.drift import PROFILE_ROWS, Profile
from sortyard_models.errors import ModelError
from sortyard_models.fits import Learner, Refit
from sortyard_models.labels import queue
from sortyard_models.labels.engine import Documents, Engine, Examples
from sortyard_models.labels.evaluation import Batches, evaluate
from sortyard_models.labels.linear_engine import english_forms
from sortyard_models.labels.scoring import batches, engine_for, thresholds_of
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.rows import Mask, Rows, evenly_spaced, positions
from sortyard_models.stored import HISTORY, NUMBERS, TEXTS, StoredFit, records

MOST_LABELS = 5000
# With this many examples, a label that the fit never saw is a reason to refit.
NEW_LABEL_EXAMPLES = 5
# Rows that the user has labelled cause a refit at this part of `max_changed_share`.
LABELLING_SHARE = 0.25
FEW_EXAMPLES, MOST_UNLABELLED = 50, 8000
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
            "corpus_term_count": pa.int32(),  # the first ones; no text has had the others
            "weights": pa.list_(FLOATS),  # by term, then by label
            "encoder_weights": pa.list_(FLOATS),
            "slopes": FLOATS,  # of a network's softmax
            "intercepts": FLOATS,
            "regularization": pa.float64(),
            "network_weights": pa.binary(),  # an npz file, for the networks
            "encoder_digest": pa.string(),
            "top_terms": records(label=pa.string(), term=pa.string(), weight=pa.float64()),
            "epochs": records(
                epoch=pa.int32(), split=pa.string(), metric=pa.string(), value=pa.float64()
            ),
            "chosen_epoch": pa.int32(),
            "baseline_scores": HISTORY.field("scores").type,
            "label_scores": LABEL_SCORES,
            "baseline_label_scores": LABEL_SCORES,
            "confusions": records(
                split=pa.string(),
                actual_label=pa.string(),
                predicted_label=pa.string(),
                document_count=pa.int64(),
            ),
            "coverage": records(
                min_probability=pa.float64(),
                document_share=pa.float64(),
                accuracy=pa.float64(),
                document_count=pa.int64(),
            ),
            # `place` is the row's among `training_keys`, and `given` were its labels.
            "suspects": records(place=pa.int32(), label=pa.string(), given=TEXTS),
        }
    )

    settings: LabelSettings
    rows: Rows
    documents: Documents
    vocabulary: pa.Table
    # `split, labels, has_copy_in_training`, and `is_open` for an unlabelled row outside the test
    # split, in the order of the keys.
    examples: pa.Table
    wording: str | None = None

    def __post_init__(self) -> None:
        counts = pc.list_value_length(self.examples["labels"]).fill_null(1).to_numpy()
        if self.settings.single_label and len(odd := np.flatnonzero(counts != 1)):
            labels = self.examples["labels"][odd[0]].as_py()
            raise ModelError(
                f"Each document is to have one label, but {self.rows.key_texts[odd[0]]} has "
                f"{len(labels)}{': ' * bool(labels)}{', '.join(labels)}"
                f"{f' (and {len(odd) - 1:,} more do not have one)' * (len(odd) > 1)}. Mend the "
                "row, or set `single_label: false` in sortyard.yml to allow several."
            )

    def identity(self) -> dict[str, Any]:
        return {**self.settings.fitted(), **engine_for(self.settings).identity()}

    def fit(self, refit: Refit) -> dict[str, Any]:
        engine = engine_for(self.settings)
        splits = self.examples["split"].combine_chunks()
        is_in = {split: np.asarray(pc.equal(splits, split)) for split in SCORED_SPLITS}
        is_learned = is_in["train"] | (is_in["devtest"] & self.settings.is_linear)
        labels = self._trainable_labels(is_in["train"], is_learned)
        # Labels that training never saw cannot be predicted, and count against the scores.
        others = self._distinct_labels(is_in["devtest"] | is_in["test"])
        all_labels = pa.concat_arrays([labels, others.filter(positions(others, labels) < 0)])
        truth = self._truth(all_labels)

        columns = engine.learn_encoding(self.documents, self.vocabulary, is_in["train"])
        columns |= {"labels": labels, "training_splits": splits}
        encoding = StoredFit.build(columns, self.parameters)
        is_scored = is_in["train"] | is_in["devtest"] | is_in["test"]
        # From here on, rows are counted among the scored ones, which may be few of all.
        places, truth = np.flatnonzero(is_scored), truth[is_scored]
        of = {split: rows[is_scored] for split, rows in is_in.items()}
        encoded = engine.encode(self.documents, encoding, is_scored)
        has_result = encoded.statuses == "ok"
        train, devtest = (np.flatnonzero(of[split] & has_result) for split in SCORED_SPLITS[:2])
        trained = engine.train(
            encoding,
            Examples(
                encoded.features[train],
                truth[train][:, : len(labels)],
                self._unlabelled(engine, encoding, int(is_learned.sum())),
            ),
            Examples(encoded.features[devtest], truth[devtest][:, : len(labels)]),
        )
        columns |= trained.columns
        fit = StoredFit.build(columns, self.parameters)
        if fit.has("terms") and len(fit.array("terms")) < len(encoding.array("terms")):
            encoded = engine.encode(self.documents, fit, is_scored)

        predict = engine.predictor(fit)
        scored: dict[str, Batches] = {
            split: batches(predict, encoded, np.flatnonzero(of[split])) for split in SCORED_SPLITS
        }
        no_result = np.flatnonzero(of["devtest"] & ~has_result)
        nothing = np.zeros((len(no_result), len(labels)), dtype=np.float32)
        scored["devtest"] = [(devtest, trained.devtest_probabilities), (no_result, nothing)]
        prevalence = truth[of["train"]][:, : len(labels)].mean(axis=0)
        thresholds = thresholds_of(fit, self.settings)
        columns |= evaluate(scored, truth, all_labels.to_pylist(), thresholds, prevalence)

        held_out = chain(
            [(devtest, trained.devtest_probabilities)],
            ((train[rows], probabilities) for rows, probabilities in trained.train_probabilities()),
        )
        suspects = queue.suspects(held_out, truth, labels.to_pylist(), is_single=thresholds is None)
        columns["suspects"] = [row | {"place": int(places[row["place"]])} for row in suspects]

        # New rows are compared with rows that the fit has not learned from, where there are any.
        reference = is_in["test"] if is_in["test"].any() else is_in["train"]
        return columns | self.profile(fit, evenly_spaced(reference, PROFILE_ROWS)).columns()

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
        learned = pa.array(SCORED_SPLITS[:2])
        is_learned = positions(self.examples["split"], learned) >= 0
        unknown = self._unknown_labels(fit, is_learned)
        ready = [
            label for label in trainable.to_pylist() if unknown.get(label, 0) >= NEW_LABEL_EXAMPLES
        ]
        if ready:
            return f"new labels: {', '.join(ready[:5])}"
        # Whoever labels or corrects rows that the fit has scored wants it to learn from them.
        was_there = positions(self.rows.as_known_to(fit).key_texts, fit.array("training_keys")) >= 0
        worked_on = int((is_new & is_learned & was_there).sum())
        examples = (positions(fit.array("training_splits"), learned) >= 0).sum()
        if worked_on > examples * self.settings.max_changed_share * LABELLING_SHARE:
            return f"rows labelled or corrected: {worked_on:,}"
        added = int((is_new & is_learned).sum())
        is_grown = added > examples * self.settings.max_changed_share
        return f"new examples: {added:,}" if is_grown else None

    def without_lost_terms(self, fit: StoredFit) -> dict[str, pa.Array]:
        if not fit.has("corpus_term_count"):
            return {}
        terms, shown = fit.array("terms"), fit.array("top_terms")
        is_lost = self.documents.corpus.lost_terms(terms, fit.vector("idf"))
        is_own = np.arange(len(terms)) < fit.value("corpus_term_count")
        forms = [
            form
            for term in terms.filter(is_lost & is_own).to_pylist()
            for form in english_forms(term or "")
        ]
        is_lost &= is_own | (positions(terms, pa.array(forms, pa.string())) >= 0)
        return {
            "terms": pc.if_else(is_lost, None, terms),
            "top_terms": shown.filter(positions(shown.field("term"), terms.filter(is_lost)) < 0),
        }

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

    def _unlabelled(self, engine: Engine, encoding: StoredFit, examples: int) -> Any:
        """They teach only where examples are few, and they are many."""
        settings, is_open = self.settings, np.asarray(self.examples["is_open"])
        is_few = (
            examples < FEW_EXAMPLES * len(encoding.array("labels")) and examples <= is_open.sum()
        )
        if not (settings.single_label and settings.is_linear and is_few):
            return None
        encoded = engine.encode(self.documents, encoding, evenly_spaced(is_open, MOST_UNLABELLED))
        return encoded.features[np.flatnonzero(encoded.statuses == "ok")]

    def _unknown_labels(self, fit: StoredFit, rows: Mask) -> dict[str, int]:
        """With their numbers of examples, the commonest first."""
        given = pc.list_flatten(self.examples["labels"].filter(rows))
        counts = given.filter(positions(given, fit.array("labels")) < 0).value_counts().to_pylist()
        return {
            row["values"]: row["counts"] for row in sorted(counts, key=lambda row: -row["counts"])
        }

    def _distinct_labels(self, rows: Mask) -> pa.Array:
        return pc.list_flatten(self.examples["labels"].filter(rows)).unique().sort().cast("string")

    def _trainable_labels(self, is_train: Mask, is_learned: Mask) -> pa.Array:
        labels = self._distinct_labels(is_learned)
        if not len(self._distinct_labels(is_train)):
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
