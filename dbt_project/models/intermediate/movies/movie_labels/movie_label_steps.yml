models:
  - name: movie_label_input
    description: One row per document. Null labels mean that it is not trained on.
    config: {materialized: view, schema: intermediate}
    data_tests:
      - sortyard.has_rows
      - sortyard.unique_key:
          arguments: {columns: [document_id]}

  - name: movie_label_examples
    description: One row per document, with the split that the next fit would give it.
    config: {materialized: view, schema: intermediate}

  - name: movie_label_counts
    description: One row per document and term, before the vocabulary is pruned.
    config: {materialized: table, schema: intermediate}

  - name: movie_label_vocabulary
    description: One row per term of the training split that the next fit would keep.
    config: {materialized: table, schema: intermediate}

  - name: movie_label_fit
    description: One row per fit ever made. The last two keep their parameters.
    config: {schema: intermediate, tags: [sortyard_fit], on_schema_change: append_new_columns}
    data_tests:
      - sortyard.score_at_least:
          arguments: {metric: micro_f1, split: test, minimum: 0}
      - sortyard.no_regression:
          arguments: {metric: micro_f1, split: test, tolerance: 0.1}

  - name: movie_label_drift
    description: One row per measure of how far the input has moved since the fit.
    config: {materialized: table, schema: intermediate, tags: [sortyard_drift]}
    data_tests:
      - sortyard.drift_at_most:
          arguments: {maximum: 0.25}

  - name: movie_label_probabilities
    description: One row per document and likely label, or one with its status.
    config: {materialized: table, schema: intermediate}
