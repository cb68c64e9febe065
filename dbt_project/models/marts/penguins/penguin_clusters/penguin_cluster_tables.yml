models:
  - name: penguin_assignments
    description: One row per input row, with its nearest cluster.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [penguin_id]}
      - sortyard.every_key_accounted_for:
          arguments: {key: penguin_id, input: ref('penguin_cluster_input'), input_key: row_id}
    columns:
      - name: cluster_id
        description: Stays the same through refits.
      - name: cluster_name
        description: From names.csv, or else Cluster_ and the id.
      - name: status
        description: ok, or why there is no result.
      - name: distance
        description: From the centroid, after scaling.
      - name: is_outlier
        description: Whether it lies far beyond the cluster's usual distances.

  - name: penguin_clusters
    description: One row per cluster.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [cluster_id]}
    columns:
      - name: cluster_id
        description: Stays the same through refits.
      - name: cluster_name
        description: From names.csv, or else Cluster_ and the id.
      - name: member_count
        description: Rows assigned to it.
      - name: within_sse
        description: The sum of their squared distances from the centroid, after scaling.
      - name: distinguishing_features
        description: Up to three features that set it apart.

  - name: penguin_centroids
    description: One row per cluster and feature.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [cluster_id, feature]}
    columns:
      - name: cluster_id
        description: Stays the same through refits.
      - name: cluster_name
        description: From names.csv, or else Cluster_ and the id.
      - name: value
        description: The centroid in the feature's own units. For a category, its share of the members.
      - name: standard_difference
        description: Standard deviations from the mean of all rows.

  - name: predict_penguin_cluster
    description: Takes the features, in their order, and gives the cluster's name.
    config: {materialized: stored_macro}

  - name: penguin_cluster_scores
    description: One row per metric of the fit, and of its agreement with the outcome column.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [metric]}

  - name: penguin_cluster_outcomes
    description: One row per cluster and value of the outcome column.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [cluster_id, outcome], nullable: [outcome]}
    columns:
      - name: cluster_id
        description: Stays the same through refits.
      - name: cluster_name
        description: From names.csv, or else Cluster_ and the id.

  - name: penguin_cluster_steps
    description: One row per iteration of the fit, cluster and feature.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [iteration, cluster_id, feature]}
    columns:
      - name: iteration
        description: 0 is the start, and the last is the fit itself.
      - name: value
        description: The centroid at that iteration, in the feature's own units.
      - name: within_sse
        description: Of all clusters at that iteration.
      - name: x
        description: With y, the centroid's place in the sample's plane.

  - name: penguin_cluster_sample
    description: One row per row of the fit, or of a sample of 2,000 of them.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [penguin_id]}
    columns:
      - name: cluster_id
        description: Stays the same through refits.
      - name: cluster_name
        description: From names.csv, or else Cluster_ and the id.
      - name: silhouette
        description: From -1 to 1, how much nearer it is to its own cluster than to the next.
      - name: x
        description: With y, its place in a plane, whose axes x_name and y_name describe.

  - name: penguin_cluster_selection
    description: One row per k, fold and metric of the sweep.
    config: {materialized: table, persist_docs: {relation: true, columns: true}}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [k, fold, metric], nullable: [fold]}
    columns:
      - name: fold
        description: Null for a fit on all rows.
      - name: value
        description: Null where the metric is not defined for this k.
      - name: is_recommended
        description: Whether the sweep recommends this k.
