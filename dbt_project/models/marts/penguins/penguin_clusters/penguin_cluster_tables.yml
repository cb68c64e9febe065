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
