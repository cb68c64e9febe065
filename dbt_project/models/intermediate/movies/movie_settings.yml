models:
  - name: movie_topic_settings
    description: One row with the settings of LDA on the plots.
    config:
      meta:
        sortyard:
          k: 50
          language: en
          max_features: 8000
          overrides: "{{ var('movie_topics', {}) | as_native }}"

  - name: movie_label_settings
    description: One row with the settings of the default genre classifier.
    config:
      meta:
        sortyard:
          # One more film reshuffles the whole published split, which is no reason to refit.
          watch_split: false
          overrides: "{{ var('movie_labels', {}) | as_native }}"
