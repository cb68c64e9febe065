models:
  - name: lego_color_years
    description: One row per year and color in that year's sets.
    columns:
      - {name: release_year, description: "{{ doc('release_year') }}"}
      - {name: color_id, description: "{{ doc('color_id') }}"}
      - {name: color_name, description: "{{ doc('color_name') }}"}
      - {name: set_count, description: "{{ doc('set_count') }}"}
      - {name: piece_count, description: "{{ doc('piece_count') }}"}
      - {name: piece_share, description: The color's share of that year's pieces.}

  - name: lego_tf_idf_extremes
    description: One row per pair of set and color among the 25 of highest, or lowest, TF-IDF.
    columns:
      - {name: extreme, description: highest or lowest.}
      - {name: pair_rank, description: 1 for the most extreme pair.}
      - {name: set_id, description: "{{ doc('set_id') }}"}
      - {name: set_name, description: "{{ doc('set_name') }}"}
      - {name: color_id, description: "{{ doc('color_id') }}"}
      - {name: color_name, description: "{{ doc('color_name') }}"}
      - {name: piece_count, description: "{{ doc('piece_count') }}"}
      - {name: tf_idf, description: "{{ doc('tf_idf') }}"}

  - name: lego_topic_palettes
    description: One row per topic and brick. Each topic has 100 bricks, a percent of it each.
    columns:
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: brick_number, description: From 1 to 100.}
      - {name: color_id, description: "{{ doc('color_id') }}"}
      - {name: color_name, description: "{{ doc('color_name') }}"}
      - {name: color_hex, description: "{{ doc('color_hex') }}"}

  - name: lego_typical_sets
    description: Up to ten rows per topic, for the sets of which it makes up most.
    columns:
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: set_rank, description: 1 for the set of which the topic makes up most.}
      - {name: set_id, description: "{{ doc('set_id') }}"}
      - {name: set_name, description: "{{ doc('set_name') }}"}
      - {name: release_year, description: "{{ doc('release_year') }}"}
      - {name: topic_share, description: "{{ doc('sortyard_topic_share') }}"}

  - name: lego_topic_years
    description: One row per year and topic, with its mean share of that year's sets.
    columns:
      - {name: release_year, description: "{{ doc('release_year') }}"}
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: topic_name, description: "{{ doc('sortyard_topic_name') }}"}
      - {name: topic_share, description: Its mean share of those sets.}
      - {name: group_size, description: "{{ doc('group_size') }}"}

  - name: lego_topic_themes
    description: One row per root theme and topic, with its mean share of that theme's sets.
    columns:
      - {name: root_theme_id, description: "{{ doc('root_theme_id') }}"}
      - {name: root_theme_name, description: "{{ doc('root_theme_name') }}"}
      - {name: topic_id, description: "{{ doc('sortyard_topic_id') }}"}
      - {name: topic_name, description: "{{ doc('sortyard_topic_name') }}"}
      - {name: topic_share, description: Its mean share of those sets.}
      - {name: group_size, description: "{{ doc('group_size') }}"}

  - name: lego_similar_sets
    description: Takes a set_id, and gives the ten sets whose color themes are most alike.
    config: {materialized: stored_macro}

  - name: lego_cluster_steps
    description: One row per iteration of the k-means fit and cluster, with its place in that plane.
    columns:
      - {name: iteration, description: "{{ doc('sortyard_iteration') }}"}
      - {name: cluster_id, description: "{{ doc('sortyard_cluster_id') }}"}
      - {name: cluster_name, description: "{{ doc('sortyard_cluster_name') }}"}
      - {name: within_sse, description: Of all clusters at that iteration.}
      - {name: x, description: "{{ doc('sortyard_x') }}"}
      - {name: y, description: "{{ doc('sortyard_y') }}"}
