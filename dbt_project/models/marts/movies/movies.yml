models:
  - name: movie_films
    description: One row per film with a plot.
    config: &stored_elsewhere {materialized: view}
    data_tests:
      - sortyard.unique_key:
          arguments: {columns: [movie_id]}
    columns:
      - {name: has_metadata, description: False for a plot whose film the metadata lacks. It has no title or genres.}
      - {name: movie_id, description: "{{ doc('movie_id') }}"}
      - {name: title, description: The film's title.}
      - {name: release_date, description: A year or a month or a day.}
      - {name: release_year, description: "{{ doc('release_year') }}"}
      - {name: runtime_minutes, description: Its length.}
      - {name: box_office_revenue, description: As Freebase gives it.}
      - {name: languages, description: Separated by commas.}
      - {name: countries, description: Separated by commas.}
      - {name: freebase_id, description: The film's id on Freebase.}
      - {name: plot, description: The summary from Wikipedia.}

  - name: movie_genres
    description: One row per film and genre that it has.
    columns:
      - {name: movie_id, description: "{{ doc('movie_id') }}"}
      - {name: genre, description: "{{ doc('genre') }}"}

  - name: movie_splits
    description: One row per film with metadata, with its split at the default classifier's fit.
    columns:
      - {name: split, description: "train, devtest or test; new for a film added since the fit."}
      - {name: movie_id, description: "{{ doc('movie_id') }}"}

  - name: movie_terms
    description: One row per film and term, by the vocabulary and idf of the training split.
    config: *stored_elsewhere
    columns:
      - {name: movie_id, description: "{{ doc('movie_id') }}"}
      - {name: term, description: "{{ doc('sortyard_term') }}"}
      - {name: term_count, description: How often the plot has the term.}
      - {name: tf_idf, description: "{{ doc('tf_idf') }}"}

  - name: movie_genre_predictions
    description: One row per classifier, film and genre that is predicted or among its five likeliest.
    columns:
      - {name: classifier, description: "{{ doc('classifier') }}"}
      - {name: movie_id, description: "{{ doc('movie_id') }}"}
      - {name: genre, description: "{{ doc('genre') }}"}
      - {name: probability, description: The chance that the film has the genre.}
      - {name: is_predicted, description: "{{ doc('sortyard_is_predicted') }}"}
      - {name: is_actual, description: "{{ doc('sortyard_is_actual') }}"}
      - {name: split, description: "{{ doc('sortyard_split') }}"}

  - name: movie_classifier_scores
    description: >
      One row per classifier, split and metric. `baseline` always predicts the commonest genres.
    columns:
      - {name: classifier, description: "{{ doc('classifier') }}"}
      - {name: split, description: "{{ doc('sortyard_split') }}"}
      - {name: metric, description: "{{ doc('sortyard_metric') }}"}
      - {name: value, description: "{{ doc('sortyard_value') }}"}

  - name: movie_classifier_genre_scores
    description: One row per classifier, split and genre, as measured at the fit, with `baseline`.
    columns:
      - {name: movie_count, description: Films that have the genre.}
      - {name: predicted_count, description: Films for which it is predicted.}
      - {name: classifier, description: "{{ doc('classifier') }}"}
      - {name: split, description: "{{ doc('sortyard_split') }}"}
      - {name: genre, description: "{{ doc('genre') }}"}
      - {name: precision, description: "{{ doc('sortyard_precision') }}"}
      - {name: recall, description: "{{ doc('sortyard_recall') }}"}
      - {name: f1, description: "{{ doc('sortyard_f1') }}"}
      - {name: hamming_loss, description: "{{ doc('sortyard_hamming_loss') }}"}
      - {name: brier, description: "{{ doc('sortyard_brier') }}"}

  - name: movie_classifier_epochs
    description: >
      One row per classifier, epoch, split and metric. Empty unless a network is turned on.
    columns:
      - {name: metric, description: "loss, accuracy or micro_f1."}
      - {name: is_chosen, description: Whether the fit kept this epoch's weights.}
      - {name: classifier, description: "{{ doc('classifier') }}"}
      - {name: epoch, description: "{{ doc('sortyard_epoch') }}"}
      - {name: split, description: "{{ doc('sortyard_split') }}"}
      - {name: value, description: "{{ doc('sortyard_value') }}"}
