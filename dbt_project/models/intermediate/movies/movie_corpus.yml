models:
  - name: int_movies__films
    description: One row per plot, with its film's metadata where there is any.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}

  - name: int_movies__published_splits
    description: One row per film with metadata, split as scikit-learn splits the plot file's order.
    config: {materialized: kept}

  - name: int_movies__labelled_plots
    description: One row per plot, with its genres and its published split.
    config: {materialized: view}
