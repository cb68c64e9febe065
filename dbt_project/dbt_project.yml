# The package has the same name, so `sortyard.tf_idf(...)` is one call here and in users' projects.
name: sortyard
version: "0.2.0"
profile: sortyard

macro-paths: [macros, package/macros]

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ sortyard.open_warehouse() }}"
on-run-end: "{{ sortyard.create_fit_views() }}"

vars:
  # default or published
  lego_corpus: default
  # color or color_part
  lego_term: color
  # Ids of colors that topics ignore.
  lego_stop_colors: []
  # Whether to compare values of k, for LEGO's topics and clusters alike.
  lego_sweep: true
  # Each of these overrides the settings of the model with that name, as in {k: 30}.
  lego_topics: {}
  lego_clusters: {}
  movie_topics: {}
  movie_labels: {}
  penguin_clusters: {}
  penguin_body_clusters: {}
  # Further genre classifiers, which need an extra. Each is turned on by true, or by its settings.
  movie_network: false
  movie_lstm: false
  movie_bert: false

models:
  sortyard:
    staging:
      +materialized: view
      +schema: staging
      lego: &lego {+tags: [lego]}
      movies: &movies {+tags: [movies]}
      penguins: &penguins {+tags: [penguins]}
    intermediate:
      +materialized: kept
      +schema: intermediate
      lego: *lego
      movies: *movies
    marts:
      +materialized: kept
      +persist_docs: {relation: true, columns: true}
      lego: *lego
      movies: *movies
      penguins: *penguins
