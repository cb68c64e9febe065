models:
  - name: lego_topic_settings
    description: One row with the settings of LDA on the colors of each set.
    config:
      meta:
        sortyard:
          input: baskets
          k: 40
          relevance_lambda: 0.7
          sweep: &sweep "{{ var('lego_sweep', true) | as_native }}"
          sweep_k: &grid [10, 20, 30, 35, 40, 45, 50, 55, 60, 75, 100]
          sweep_folds: 5
          sweep_rows: null
          upstream:
            corpus: "{{ var('lego_corpus') }}"
            term: "{{ var('lego_term') }}"
            stop_colors: "{{ var('lego_stop_colors') | as_native }}"
          overrides: "{{ var('lego_topics', {}) | as_native }}"

  - name: lego_cluster_settings
    description: One row with the settings of k-means on the TF-IDF of each set's colors.
    config:
      meta:
        sortyard:
          input: baskets
          k: 40
          restarts: 3
          sweep: *sweep
          sweep_k: *grid
          sweep_folds: 1
          sweep_rows: null
          upstream:
            corpus: "{{ var('lego_corpus') }}"
          overrides: "{{ var('lego_clusters', {}) | as_native }}"
