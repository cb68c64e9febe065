models:
  - name: lego_topics
    description: One row per color theme.
    columns:
      - {name: topic_name, description: "From names.csv, or else its three most relevant colors."}
      - {name: color_hex, description: "Its two most relevant colors, blended by their probabilities."}
      - {name: set_count, description: Sets whose main topic this is.}
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: top_terms, description: "{{ doc('sortyard_top_terms') }}"}
      - {name: corpus_share, description: "{{ doc('sortyard_corpus_share') }}"}
      - {name: coherence, description: "{{ doc('sortyard_coherence') }}"}
      - {name: npmi, description: "{{ doc('sortyard_npmi') }}"}
      - {name: exclusivity, description: "{{ doc('sortyard_exclusivity') }}"}
      - {name: map_x, description: "{{ doc('sortyard_map_x') }}"}
      - {name: map_y, description: "{{ doc('sortyard_map_y') }}"}
      - {name: nearest_topic_id, description: "{{ doc('sortyard_nearest_topic_id') }}"}
      - {name: nearest_similarity, description: "{{ doc('sortyard_nearest_similarity') }}"}

  - name: lego_topic_colors
    description: One row per topic and color.
    columns:
      - {name: probability, description: The color's share of the topic's pieces.}
      - {name: relevance, description: High for a color that is both frequent in the topic and rare outside it.}
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: color_id, description: "{{ doc('color_id') }}"}
      - {name: color_name, description: "{{ doc('color_name') }}"}
      - {name: color_hex, description: "{{ doc('color_hex') }}"}
      - {name: overall_probability, description: "{{ doc('sortyard_overall_probability') }}"}
      - {name: probability_rank, description: "{{ doc('sortyard_probability_rank') }}"}
      - {name: relevance_rank, description: "{{ doc('sortyard_relevance_rank') }}"}

  - name: lego_set_assignments
    description: One row per set, with its main topic and its k-means cluster.
    columns:
      - {name: status, description: "ok, or why the set has no topic."}
      - {name: set_id, description: "{{ doc('set_id') }}"}
      - {name: set_name, description: "{{ doc('set_name') }}"}
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: topic_name, description: "{{ doc('sortyard_topic_name') }}"}
      - {name: topic_share, description: "{{ doc('sortyard_topic_share') }}"}
      - {name: cluster_id, description: "{{ doc('sortyard_cluster_id') }}"}
      - {name: cluster_name, description: "{{ doc('sortyard_cluster_name') }}"}

  - name: lego_clusters
    description: One row per k-means cluster of the sets' TF-IDF rows.
    columns:
      - {name: cluster_id, description: "{{ doc('sortyard_cluster_id') }}"}
      - {name: cluster_name, description: "{{ doc('sortyard_cluster_name') }}"}
      - {name: member_count, description: "{{ doc('sortyard_member_count') }}"}
      - {name: within_sse, description: "{{ doc('sortyard_within_sse') }}"}

  - name: lego_cluster_scores
    description: One row per method, k, theme level and measure of agreement with LEGO's own themes.
    columns:
      - {name: method, description: "lda, by each set's main topic, or kmeans."}
      - {name: theme_level, description: "parent, one level above the set's theme, or root."}
      - {name: k, description: "{{ doc('sortyard_k') }}"}
      - {name: metric, description: "{{ doc('sortyard_metric') }}"}
      - {name: value, description: "{{ doc('sortyard_value') }}"}
