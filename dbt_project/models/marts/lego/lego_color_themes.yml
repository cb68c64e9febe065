models:
  - name: lego_topics
    description: One row per color theme.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id]}
    columns:
      - name: topic_name
        description: From names.csv, or else its three most relevant colors.
      - name: color_hex
        description: Its two most relevant colors, blended by their probabilities.
      - name: set_count
        description: Sets whose main topic this is.

  - name: lego_topic_colors
    description: One row per topic and color.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id, color_id]}
    columns:
      - name: probability
        description: The color's share of the topic's pieces.
      - name: relevance
        description: High for a color that is both frequent in the topic and rare outside it.

  - name: lego_set_topics
    description: One row per set and topic that makes up at least 1% of it.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [set_id, topic_id]}
      - sortyard.shares_sum_to_one:
          arguments: {key: set_id, share: topic_share}

  - name: lego_set_assignments
    description: One row per set, with its main topic and its k-means cluster.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [set_id]}
      - sortyard.every_key_accounted_for:
          arguments: {key: set_id, input: ref('stg_lego__sets'), input_key: set_id}
    columns:
      - name: status
        description: ok, or why the set has no topic.

  - name: lego_clusters
    description: One row per k-means cluster of the sets' TF-IDF rows.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [cluster_id]}

  - name: lego_cluster_scores
    description: One row per method, k, theme level and measure of agreement with LEGO's own themes.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [method, k, theme_level, metric]}
    columns:
      - name: method
        description: lda, by each set's main topic, or kmeans.
      - name: theme_level
        description: parent, one level above the set's theme, or root.
