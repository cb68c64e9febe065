# The studies' models, declared as you would declare your own. README.md says what becomes of them.
topics:
  lego:
    from: int_lego__topic_terms
    id: document_id
    term: term
    count: term_count
    k: 40
    relevance_lambda: 0.7
    sweep: &sweep {jinja: var('lego_sweep')}
    sweep_k: &grid [10, 20, 30, 35, 40, 45, 50, 55, 60, 75, 100]
    sweep_folds: 5
    sweep_rows: null
    upstream:
      corpus: {jinja: var('lego_corpus')}
      term: {jinja: var('lego_term')}
      stop_colors: {jinja: var('lego_stop_colors')}
    key_name: set_id
    tags: [lego]
    # The study has its own versions of those that are false, in terms of sets and colors.
    tables:
      sweep: true
      topics: false
      document_topics: {name: lego_set_topics}
      topic_assignments: false
      typical_documents: false
      similar_documents: false

  movie:
    from: movie_films
    id: movie_id
    text: plot
    title: [title, release_year]
    k: 50
    language: en
    max_features: 8000
    key_name: movie_id
    tags: [movies]
    tables: {similar_documents: false}

clusters:
  lego:
    from: int_lego__cluster_terms
    id: document_id
    term: term
    count: term_count
    k: 40
    restarts: 3
    sweep: *sweep
    sweep_k: *grid
    sweep_folds: 1
    sweep_rows: null
    upstream:
      corpus: {jinja: var('lego_corpus')}
    gates: {min_score: 0.05}
    key_name: set_id
    tags: [lego]
    tables:
      sweep: true
      cluster_assignments: {config: {schema: intermediate}}
      clusters: false
      centroids: false
      cluster_steps: false

  penguin:
    <<: &penguins
      from: stg_penguins__penguins
      id: penguin_id
      outcome: species
      k: 3
      key_name: penguin_id
      tags: [penguins]
    features: [bill_length_mm, bill_depth_mm]
    # Both are millimetres, and tidyclust's published result is unscaled.
    scaling: none
    sweep: true
    tables:
      cluster_assignments: {name: penguin_assignments}

  penguin_body:
    <<: *penguins
    features: [bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g]

labels:
  movie:
    <<: &plots
      from: int_movies__labelled_plots
      id: document_id
      text: text
      title: [title, release_year]
      labels: labels
      split: split
      # One more film reshuffles the whole published split, which is no reason to refit.
      watch_split: false
      key_name: movie_id
      tags: [movies]
    tables: {predict_labels: false, explain_label: false}

  # The study's own marts compare these with the default.
  movie_network: {<<: *plots, engine: network, switch: movie_network, marts: false}
  movie_lstm: {<<: *plots, engine: lstm, switch: movie_lstm, marts: false}
  movie_bert: {<<: *plots, engine: bert, switch: movie_bert, marts: false}
