models:
  - name: movie_films
    description: One row per film with a plot.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}
    columns:
      - name: has_metadata
        description: False for a plot whose film the metadata lacks. It has no title or genres.

  - name: movie_genres
    description: One row per film and genre that it has.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id, genre]}

  - name: movie_splits
    description: One row per film with metadata, with its split at the default classifier's fit.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}
    columns:
      - name: split
        description: train, devtest or test; new for a film added since the fit.

  - name: movie_terms
    description: One row per film and term, by the vocabulary and idf of the training split.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id, term]}

  - name: movie_genre_predictions
    description: One row per classifier, film and genre that is predicted or among its five likeliest.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [classifier, movie_id, genre]}

  - name: movie_classifier_scores
    description: >
      One row per classifier, split and metric. `baseline` always predicts the commonest genres.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [classifier, split, metric]}

  - name: movie_classifier_genre_scores
    description: One row per classifier, split and genre, as measured at the fit, with `baseline`.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [classifier, split, genre]}
    columns:
      - name: movie_count
        description: Films that have the genre.
      - name: predicted_count
        description: Films for which it is predicted.

  - name: movie_classifier_epochs
    description: >
      One row per classifier, epoch, split and metric. Empty unless a network is turned on.
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [classifier, epoch, split, metric]}
    columns:
      - name: metric
        description: loss, accuracy or micro_f1.
      - name: is_chosen
        description: Whether the fit kept this epoch's weights.
