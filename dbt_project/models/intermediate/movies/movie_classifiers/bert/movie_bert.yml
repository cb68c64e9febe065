models:
  - name: movie_bert_label_settings
    description: One row with the settings of the BERT classifier.
    config:
      enabled: &is_on "{{ (var('movie_bert') not in [false, none]) | as_bool }}"
      meta:
        sortyard:
          engine: bert
          watch_split: false
          overrides: "{{ ({} if var('movie_bert') is true else var('movie_bert')) | as_native }}"

  - name: movie_bert_label_fit
    description: One row per fit ever made. The last two keep their parameters.
    config: {enabled: *is_on, tags: [sortyard_fit], on_schema_change: append_new_columns}
    data_tests:
      - sortyard.score_at_least:
          arguments: {metric: micro_f1, split: test, minimum: 0}
      - sortyard.no_regression:
          arguments: {metric: micro_f1, split: test, tolerance: 0.1}

  - name: movie_bert_label_probabilities
    description: One row per film and likely genre, or one with its status.
    config: {enabled: *is_on}
