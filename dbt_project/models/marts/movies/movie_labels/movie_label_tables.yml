models:
  - name: movie_label_assignments
    description: One row per document.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}
      - sortyard.every_key_accounted_for:
          arguments: {key: movie_id, input: ref('movie_label_input'), input_key: document_id}
    columns:
      - name: split
        description: train, devtest, test, unlabelled or unused at the fit; new if added since.
      - name: status
        description: ok, or why there is no result.
      - name: predicted_labels
        description: The predicted labels, likeliest first.

  - name: movie_label_predictions
    description: One row per document and label that is predicted, or among its five likeliest.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id, label]}
    columns:
      - name: split
        description: train, devtest, test, unlabelled or unused at the fit; new if added since.
      - name: is_predicted
        description: Whether the probability reaches the label's threshold.
      - name: is_actual
        description: Whether the document has the label; null if it is unlabelled.

  - name: movie_label_scores
    description: One row per split and metric, as measured at the fit.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [split, metric]}
    columns:
      - name: baseline_value
        description: The same metric for always predicting the commonest labels.

  - name: movie_scores_by_label
    description: One row per split and label, as measured at the fit.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [split, label]}
    columns:
      - name: document_count
        description: Documents that have the label.
      - name: predicted_count
        description: Documents for which it is predicted.

  - name: movie_label_terms
    description: Up to twenty rows per label, for the terms that speak most for it.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [label, term]}
    columns:
      - name: weight
        description: What one unit of the term's TF-IDF adds to the label's log-odds.

  - name: movie_label_epochs
    description: One row per epoch, split and metric of a network's training.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [epoch, split, metric]}
    columns:
      - name: is_chosen
        description: Whether the fit kept this epoch's weights.

  - name: movie_label_showcase
    description: One row per example from the test split, five exactly right and five wholly wrong.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}
