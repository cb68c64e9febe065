"""What dbt Python models call. Only this part of the library knows dbt and DuckDB."""

from sortyard_models.dbt_bridge.clusters import (
    cluster_learner,
    cluster_sweep,
    term_cluster_learner,
)
from sortyard_models.dbt_bridge.labels import (
    example_hashes,
    label_learner,
    label_probabilities,
    label_queue,
    label_splits,
    shuffled_splits,
)
from sortyard_models.dbt_bridge.nodes import fit, sweep
from sortyard_models.dbt_bridge.relations import row_hashes
from sortyard_models.dbt_bridge.texts import wording
from sortyard_models.dbt_bridge.topics import (
    topic_learner,
    topic_mixtures,
    topic_sweep,
)

__all__ = [
    "cluster_learner",
    "cluster_sweep",
    "example_hashes",
    "fit",
    "label_learner",
    "label_probabilities",
    "label_queue",
    "label_splits",
    "row_hashes",
    "shuffled_splits",
    "sweep",
    "term_cluster_learner",
    "topic_learner",
    "topic_mixtures",
    "topic_sweep",
    "wording",
]
