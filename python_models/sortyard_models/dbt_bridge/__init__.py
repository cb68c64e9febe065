"""What dbt Python models call. Only this part of the library knows dbt and DuckDB."""

from sortyard_models.dbt_bridge.clusters import (
    cluster_learner,
    cluster_settings,
    cluster_sweep,
    term_cluster_learner,
    term_cluster_settings,
)
from sortyard_models.dbt_bridge.labels import (
    label_learner,
    label_probabilities,
    label_settings,
    shuffled_splits,
)
from sortyard_models.dbt_bridge.nodes import drift, fit
from sortyard_models.dbt_bridge.topics import (
    topic_learner,
    topic_mixtures,
    topic_settings,
    topic_sweep,
)

__all__ = [
    "cluster_learner",
    "cluster_settings",
    "cluster_sweep",
    "drift",
    "fit",
    "label_learner",
    "label_probabilities",
    "label_settings",
    "shuffled_splits",
    "term_cluster_learner",
    "term_cluster_settings",
    "topic_learner",
    "topic_mixtures",
    "topic_settings",
    "topic_sweep",
]
