models:
  - name: lego_cluster_input
    description: One row per set and color, or one for a set without pieces.
    config: {materialized: view}

  - name: lego_cluster_sweep
    description: One row per sweep over k.
    config: {tags: [sweep], on_schema_change: append_new_columns}

  - name: lego_cluster_fit
    description: One row per fit ever made. The last two keep their parameters.
    config: {tags: [sortyard_fit], on_schema_change: append_new_columns}
    data_tests:
      - sortyard.score_at_least:
          arguments: {metric: explained_share, minimum: 0.05}
      - sortyard.no_regression:
          arguments: {metric: explained_share, tolerance: 0.1}

  - name: lego_cluster_drift
    description: One row per measure of how far the input has moved since the fit.
    config: {tags: [sortyard_drift]}
    data_tests:
      - sortyard.drift_at_most:
          arguments: {maximum: 0.25}

  - name: lego_cluster_assignments
    description: One row per set, with its nearest cluster.
