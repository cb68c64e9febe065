models:
  - name: movie_topic_input
    description: One row per document.
    config: {materialized: view, schema: intermediate}
    data_tests:
      - sortyard.has_rows
      - sortyard.unique_key:
          arguments: {columns: [document_id]}

  - name: movie_topic_counts
    description: One row per document and term, before the vocabulary is pruned.
    config: {materialized: table, schema: intermediate}

  - name: movie_topic_vocabulary
    description: One row per term that the next fit would keep.
    config: {materialized: table, schema: intermediate}

  - name: movie_topic_sweep
    description: One row per sweep over k. It is idle unless `k` is auto or `sweep` is true.
    config: {schema: intermediate, tags: [sweep], on_schema_change: append_new_columns}

  - name: movie_topic_k
    description: One row with the k that the sweep recommends.
    config: {materialized: table, schema: intermediate}

  - name: movie_topic_fit
    description: One row per fit ever made. The last two keep their parameters.
    config: {schema: intermediate, tags: [sortyard_fit], on_schema_change: append_new_columns}
    data_tests:
      - sortyard.score_at_least:
          arguments: {metric: perplexity_reduction, split: train, minimum: 0}
      - sortyard.no_regression:
          arguments: {metric: perplexity_reduction, split: train, tolerance: 0.1}

  - name: movie_topic_drift
    description: One row per measure of how far the input has moved since the fit.
    config: {materialized: table, schema: intermediate, tags: [sortyard_drift]}
    data_tests:
      - sortyard.drift_at_most:
          arguments: {maximum: 0.25}

  - name: movie_topic_mixtures
    description: One row per document and topic in it, or one with its status.
    config: {materialized: table, schema: intermediate}
