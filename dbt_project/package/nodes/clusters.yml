# The dbt nodes of a k-means model, on columns or on the TF-IDF of documents.
input:
  step: NAME_cluster_input
  description: The rows to cluster, under the column names that the steps read.
  view: "{{ sortyard._input(<< source >>, << arguments(*input_columns) >>) }}"

wording:
  step: NAME_cluster_wording
  when: input == 'text'
  description: One row with how text is read, such as the passages that the corpus repeats.
  python: |
    return dbt_bridge.wording(dbt, session, dbt.ref(<< input >>), << arguments(*wording_settings) >>)

hashes:
  step: NAME_cluster_hashes
  when: not features
  description: One row per document, with the hash by which a fit knows whether it has changed.
  by_document: input
  python: |
    return dbt_bridge.row_hashes(dbt.ref(<< input >>), "document_id")

counts:
  step: NAME_cluster_counts
  when: not features
  description: One row per document and term, before the vocabulary is pruned.
  by_document: input
  sql: "{{ sortyard.document_terms(ref(<< input >>), << arguments('input', 'phrases') >>, wording=<< wording_of('wording') >>) }}"

vocabulary:
  step: NAME_cluster_vocabulary
  when: not features
  description: One row per term that the next fit would keep.
  sql: "{{ sortyard.vocabulary(ref(<< counts >>), 'tidytext', << arguments(*vocabulary_settings) >>) }}"

sweep:
  step: NAME_cluster_sweep
  when: has_sweep
  description: One row per comparison of values of k.
  appends: |
    learner = dbt_bridge.<% if not features %>term_<% endif %>cluster_learner(
        SETTINGS, dbt.ref(<< input >>),
        <% if not features %>dbt.ref(<< counts >>), dbt.ref(<< vocabulary >>), hashes=dbt.ref(<< hashes >>)<% endif %>
    )
    return dbt_bridge.sweep(dbt, session, dbt_bridge.cluster_sweep(learner))

fit:
  step: NAME_cluster_fit
  description: One row per fit ever made. The last two keep their parameters.
  appends: |
    learner = dbt_bridge.<% if not features %>term_<% endif %>cluster_learner(
        SETTINGS, dbt.ref(<< input >>),
        <% if not features %>dbt.ref(<< counts >>), dbt.ref(<< vocabulary >>),<% endif %>
        <% if k == 'auto' %>dbt.ref(<< sweep >>),<% endif %>
        <% if hashes %>hashes=dbt.ref(<< hashes >>),<% endif %>
        <% if wording %>wording=dbt.ref(<< wording >>)<% endif %>
    )
    return dbt_bridge.fit(dbt, session, learner, << model_name >>, GATES)

cluster_assignments:
  mart: NAME_cluster_assignments
  description: One row per input row, with its nearest cluster.
  sql: |
    <% if features -%>
    {{ sortyard.cluster_assignments(ref(<< input >>), ref(<< fit >>), << key >>) }}
    <%- else -%>
    {{ sortyard.term_cluster_assignments(ref(<< input >>), ref(<< counts >>), ref(<< fit >>), << key >>) }}
    <%- endif %>
  columns: [KEY, cluster_id, cluster_name, distance: "From the centroid, after scaling.",
    is_outlier: Whether it lies far beyond the cluster's usual distances., status]

clusters:
  mart: NAME_clusters
  description: One row per cluster.
  sql: "{{ sortyard.clusters(ref(<< fit >>), ref(<< cluster_assignments >>)) }}"
  columns: [cluster_id, cluster_name, member_count, within_sse,
    distinguishing_features: Up to three features that set it apart.,
    description: A few words that tell it from every other cluster.]

cluster_profiles:
  mart: NAME_cluster_profiles
  when: features
  description: One row per cluster and feature, in the feature's own units.
  sql: "{{ sortyard._cluster_profiles(ref(<< input >>), ref(<< fit >>), ref(<< cluster_assignments >>), << key >>) }}"
  columns: [cluster_id, cluster_name, feature, median: Half of its members lie below this. Null for a category.,
    lower_quartile: A quarter of them lie below this., upper_quartile: A quarter of them lie above this.,
    overall_median: The median of all rows., overall_lower_quartile: The lower quartile of all rows.,
    overall_upper_quartile: The upper quartile of all rows., share: "For a category, its share of the members.",
    overall_share: That category's share of all rows.]

cluster_movements:
  mart: NAME_cluster_movements
  description: One row per cluster before and after the last build in which any row moved, came or went.
  sql: "{{ sortyard._cluster_movements(ref(<< cluster_assignments >>), ref(<< fit >>), << last >>, << key >>) }}"
  columns: [from_cluster_id: Null for rows that had no cluster or are new., from_cluster_name: That cluster's name.,
    to_cluster_id: Null for rows that have no cluster now or are gone., to_cluster_name: That cluster's name.,
    row_count: Rows that went this way.]

last:
  step: NAME_cluster_last
  when: marts
  description: One row per assigned row, kept for the movements of the next build.
  sql: |
    -- After {{ ref(<< cluster_movements >>) }}, which reads this table as it was.
    {{ sortyard._last_clusters(ref(<< cluster_assignments >>), << key >>) }}

centroids:
  mart: NAME_centroids
  description: One row per cluster and feature.
  sql: "{{ sortyard.centroids(ref(<< fit >>)) }}"
  columns: [cluster_id, cluster_name, feature,
    value: "The centroid in the feature's own units. For a category, its share of the members.",
    standard_difference: Standard deviations from the mean of all rows.,
    feature_rank: 1 for the feature in which the cluster differs most.]

predict_cluster:
  mart: predict_NAME_cluster
  when: features
  description: Takes the features, in their order, and gives the cluster's name.
  macro: "{{ sortyard.predict_cluster(ref(<< fit >>)) }}"

cluster_scores:
  mart: NAME_cluster_scores
  when: features
  description: One row per metric of the fit, and of its agreement with the outcome column.
  sql: "{{ sortyard.cluster_scores(ref(<< fit >>), ref(<< input >>), ref(<< cluster_assignments >>), << outcome >>, << key >>) }}"
  columns: [metric, value]

cluster_outcomes:
  mart: NAME_cluster_outcomes
  when: features
  description: One row per cluster and value of the outcome column.
  sql: "{{ sortyard.cluster_outcomes(ref(<< input >>), ref(<< cluster_assignments >>), << outcome >>, << key >>) }}"
  columns: [cluster_id, cluster_name, outcome: A value of the outcome column., row_count: Rows that have both.]

cluster_steps:
  mart: NAME_cluster_steps
  description: One row per iteration of the fit, cluster and feature.
  sql: "{{ sortyard.cluster_steps(ref(<< fit >>)) }}"
  columns: [iteration, cluster_id, cluster_name, feature, x, y,
    value: "The centroid at that iteration, in the feature's own units.",
    within_sse: Of all clusters at that iteration.]

cluster_sample:
  mart: NAME_cluster_sample
  description: One row per row of the fit, or of a sample of 2,000 of them.
  sql: "{{ sortyard.cluster_sample(ref(<< fit >>), ref(<< cluster_assignments >>), << key >>) }}"
  columns: [KEY, cluster_id, cluster_name, x, y, x_name: What x measures., y_name: What y measures.,
    silhouette: "From -1 to 1, how much nearer it is to its own cluster than to the next."]

cluster_sample_steps:
  mart: NAME_cluster_sample_steps
  description: One row per sampled row and iteration of the fit, with its nearest centroid then.
  sql: "{{ sortyard._cluster_sample_steps(ref(<< fit >>), ref(<< cluster_sample >>), << key >>) }}"
  columns: [KEY, iteration, cluster_id]

cluster_selection:
  mart: NAME_cluster_selection
  description: One row per k, fold and metric of the sweep.
  sql: "{{ sortyard.selection(<< sweep_or_none >>) }}"
  columns: [k, fold, metric, value, is_recommended, rule]
