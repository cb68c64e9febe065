"""Label probabilities of documents under a stored fit."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sortyard_models.labels.engine import Documents, Encoded, Engine, Probabilities
from sortyard_models.labels.extras import require_extra
from sortyard_models.labels.linear_engine import LinearEngine
from sortyard_models.labels.metrics import RANKS, top_labels
from sortyard_models.labels.settings import LabelSettings
from sortyard_models.stored import StoredFit

BATCH_ROWS = 4096
# So that the shown probabilities of a single label add up to nearly one.
LEAST_SHOWN = 0.001


def engine_for(settings: LabelSettings) -> Engine:
    """An engine's module is imported only when it is chosen, since Keras takes seconds."""
    if settings.is_linear:
        return LinearEngine(settings)
    require_extra(settings.engine)
    from sortyard_models.labels.neural.one_label import OneLabel

    return OneLabel(_network(settings)) if settings.single_label else _network(settings)


def _network(settings: LabelSettings) -> Engine:
    if encoder := settings.sentence_encoder:
        from sortyard_models.labels.neural.bert_engine import FineTunedBertEngine

        return FineTunedBertEngine(settings, encoder)
    if settings.engine == "network":
        from sortyard_models.labels.neural.network_engine import NetworkEngine

        return NetworkEngine(settings)
    from sortyard_models.labels.neural.lstm_engine import LstmEngine

    return LstmEngine(settings)


def decisions(
    probabilities: Probabilities, thresholds: NDArray[np.float32] | None
) -> NDArray[np.bool_]:
    """Which labels are predicted: without thresholds, the likeliest alone."""
    if thresholds is None:
        is_likeliest = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
        return np.asarray(is_likeliest & (probabilities > 0))
    return (probabilities >= thresholds) & (probabilities > 0)


def thresholds_of(fit: StoredFit, settings: LabelSettings) -> NDArray[np.float32] | None:
    return None if settings.single_label else fit.vector("thresholds")


def batches(
    predict: Callable[[Any], Probabilities], encoded: Encoded, rows: NDArray[np.intp]
) -> Iterator[tuple[NDArray[np.intp], Probabilities]]:
    """A document without a result has probability 0 for every label."""
    for start in range(0, len(rows), BATCH_ROWS):
        batch = rows[start : start + BATCH_ROWS]
        yield batch, predict(encoded.features[batch]) * (encoded.statuses[batch] == "ok")[:, None]


def predictions(documents: Documents, fit: StoredFit | None) -> pa.Table:
    """Each document's predicted labels and its five likeliest, or one row with a status."""
    keys = documents.corpus.keys
    schema = pa.schema(
        {
            "document_id": keys.type,
            "label": pa.string(),
            "probability": pa.float64(),
            "is_predicted": pa.bool_(),
            "status": pa.string(),
        }
    )
    if fit is None or not len(keys):
        return schema.empty_table()
    settings = LabelSettings.from_fit(fit.settings)
    engine = engine_for(settings)
    encoded = engine.encode(documents, fit, None)
    lacking = encoded.statuses != "ok"
    nothing = pa.nulls(lacking.sum())
    parts = [[keys.filter(lacking), nothing, nothing, nothing, encoded.statuses[lacking]]]

    labels, thresholds = fit.array("labels"), thresholds_of(fit, settings)
    for batch, probabilities in batches(engine.predictor(fit), encoded, np.flatnonzero(~lacking)):
        is_predicted = decisions(probabilities, thresholds)
        is_likely = is_predicted | (settings.single_label & (probabilities >= LEAST_SHOWN))
        np.put_along_axis(is_likely, top_labels(probabilities, max(RANKS)), True, axis=1)
        rows, columns = np.nonzero(is_likely)
        parts.append(
            [
                keys.take(batch[rows]),
                labels.take(columns),
                probabilities[rows, columns],
                is_predicted[rows, columns],
                pa.repeat("ok", len(rows)),
            ]
        )
    return pa.concat_tables(pa.table(part, names=schema.names).cast(schema) for part in parts)
