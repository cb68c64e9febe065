"""Trains any network, and keeps the epoch that does best on devtest."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sortyard_models.errors import ModelError
from sortyard_models.fits import score_records
from sortyard_models.labels.engine import Examples, Probabilities, Trained
from sortyard_models.labels.neural import blobs
from sortyard_models.labels.neural.architectures import Network
from sortyard_models.labels.neural.backend import keras, torch
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.labels.thresholds import choose_thresholds
from sortyard_models.rows import evenly_spaced
from sortyard_models.stored import StoredFit

# An epoch's scores on the training split come from at most this many of its rows.
SCORED_TRAINING_ROWS = 5000
# Without gradients, a batch this many times larger fits in the same memory.
SCORING_BATCHES = 4


def start(settings: LabelSettings, train: Examples) -> None:
    """Call this before building the network, whose first weights are random."""
    if not train.labels.nnz:
        raise ModelError("There is nothing to train on: no labelled training row has any words.")
    keras.utils.set_random_seed(settings.seed)


def use_one_thread() -> None:
    """Sums round differently on another number of threads, and these networks are small."""
    torch.set_num_threads(1)


def start_at_label_rates(network: Network, labels: sparse.csr_array) -> None:
    """Or else the first epochs would go into learning that most labels are rare."""
    rates = (labels.sum(axis=0) + 0.5) / (labels.shape[0] + 1)
    network.layers[-1].bias.assign(np.log(rates / (1 - rates)).astype(np.float32))


def train(network: Network, settings: LabelSettings, train: Examples, devtest: Examples) -> Trained:
    network.compile(keras.optimizers.Adam(settings.learning_rate), "binary_crossentropy")
    random = np.random.default_rng(settings.seed)
    row_count = train.labels.shape[0]
    sample = np.flatnonzero(evenly_spaced(np.ones(row_count, bool), SCORED_TRAINING_ROWS))
    splits = {"train": Examples(train.features[sample], train.labels[sample]), "devtest": devtest}
    judge = "devtest" if devtest.labels.nnz else "train"

    records: list[dict[str, Any]] = []
    best_merit, best_epoch = -np.inf, 0
    for epoch in range(1, settings.max_epochs + 1):
        order = random.permutation(row_count)
        for first in range(0, row_count, settings.batch_size):
            rows = order[first : first + settings.batch_size]
            network.train_on_batch(_dense(train.features[rows]), _dense(train.labels[rows]))

        found = {name: _predict(network, settings, rows.features) for name, rows in splits.items()}
        if not all(np.isfinite(values).all() for values in found.values()):
            raise ModelError(f"Training diverged in epoch {epoch}. Lower `learning_rate`.")
        thresholds = choose_thresholds(found[judge], splits[judge].labels)
        scores = {name: _scores(found[name], splits[name].labels, thresholds) for name in splits}
        for name in splits:
            records += [{"epoch": epoch, **row} for row in score_records(scores[name], name)]

        judged = scores[judge]
        merit = judged["micro_f1"] if settings.choose_epoch_by == "f1" else -judged["loss"]
        if merit > best_merit:
            best_merit, best_epoch = merit, epoch
            weights, best_thresholds, best_found = network.get_weights(), thresholds, found
        elif settings.patience is not None and epoch - best_epoch >= settings.patience:
            break

    network.set_weights(weights)
    columns = {
        "network_weights": blobs.pack(weights),
        "thresholds": best_thresholds,
        "epochs": records,
        "chosen_epoch": best_epoch,
    }
    return Trained(columns, best_found["devtest"])


def predictor(
    network: Network, settings: LabelSettings, fit: StoredFit
) -> Callable[[Any], Probabilities]:
    network.set_weights(blobs.unpack(fit.value("network_weights")))
    return lambda features: _predict(network, settings, features)


def _predict(network: Network, settings: LabelSettings, features: Any) -> Probabilities:
    probabilities = np.empty((features.shape[0], network.layers[-1].units), np.float32)
    step = settings.batch_size * SCORING_BATCHES
    with torch.no_grad():
        for first in range(0, len(probabilities), step):
            batch = network(_dense(features[first : first + step]), training=False)
            probabilities[first : first + step] = batch.cpu().numpy()
    return probabilities


def _dense(rows: Any) -> Any:
    return rows.toarray() if sparse.issparse(rows) else rows


def _scores(
    probabilities: Probabilities, labels: sparse.csr_array, thresholds: NDArray[np.float32]
) -> dict[str, float]:
    if not len(probabilities):
        return {}
    truth, is_predicted = labels.toarray() > 0, probabilities >= thresholds
    likelihoods = np.where(truth, probabilities, 1 - probabilities).clip(keras.config.epsilon())
    return {
        "loss": float(-np.log(likelihoods).mean(dtype=np.float64)),
        "accuracy": float((truth == is_predicted).mean()),
        "micro_f1": 2 * (truth & is_predicted).sum() / max(truth.sum() + is_predicted.sum(), 1),
    }
