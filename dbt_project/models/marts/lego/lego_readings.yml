models:
  - name: lego_color_years
    description: One row per year and color in that year's sets.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [release_year, color_id], nullable: [release_year]}

  - name: lego_tf_idf_extremes
    description: One row per pair of set and color among the 25 of highest, or lowest, TF-IDF.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [extreme, pair_rank]}

  - name: lego_topic_palettes
    description: One row per topic and brick. Each topic has 100 bricks, a percent of it each.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id, brick_number]}

  - name: lego_typical_sets
    description: Up to ten rows per topic, for the sets of which it makes up most.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [topic_id, set_rank]}

  - name: lego_topic_years
    description: One row per year and topic, with its mean share of that year's sets.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [release_year, topic_id], nullable: [release_year]}
      - sortyard.shares_sum_to_one:
          arguments: {key: release_year, share: topic_share}

  - name: lego_topic_themes
    description: One row per root theme and topic, with its mean share of that theme's sets.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [root_theme_id, topic_id], nullable: [root_theme_id]}

  - name: lego_cluster_selection
    description: One row per k, fold and metric of the k-means sweep.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [k, fold, metric], nullable: [fold]}

  - name: lego_similar_sets
    description: Takes a set_id, and gives the ten sets whose color themes are most alike.
    config: {materialized: stored_macro}

  - name: lego_cluster_sample
    description: One row per set in a sample of 2,000, with its silhouette and its place in a plane.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [set_id]}

  - name: lego_cluster_steps
    description: One row per iteration of the k-means fit and cluster, with its place in that plane.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [iteration, cluster_id]}
