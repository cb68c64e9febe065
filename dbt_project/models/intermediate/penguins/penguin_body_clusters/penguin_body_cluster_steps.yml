models:
  - name: penguin_body_cluster_input
    description: One row per thing to cluster.
    config: {materialized: view, schema: intermediate}
    data_tests:
      - sortyard.has_rows
      - sortyard.unique_key:
          arguments: {columns: [row_id]}

  - name: penguin_body_cluster_sweep
    description: One row per sweep over k. It is idle unless `k` is auto or `sweep` is true.
    config: {schema: intermediate, tags: [sweep], on_schema_change: append_new_columns}

  - name: penguin_body_cluster_k
    description: One row with the k that the sweep recommends.
    config: {materialized: table, schema: intermediate}

  - name: penguin_body_cluster_fit
    description: One row per fit ever made. The last two keep their parameters.
    config: {schema: intermediate, tags: [sortyard_fit], on_schema_change: append_new_columns}
    data_tests:
      - sortyard.score_at_least:
          arguments: {metric: explained_share, split: train, minimum: 0}
      - sortyard.no_regression:
          arguments: {metric: explained_share, split: train, tolerance: 0.1}

  - name: penguin_body_cluster_drift
    description: One row per measure of how far the input has moved since the fit.
    config: {materialized: table, schema: intermediate, tags: [sortyard_drift]}
    data_tests:
      - sortyard.drift_at_most:
          arguments: {maximum: 0.25}
