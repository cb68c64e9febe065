models:
  - name: movie_genre_matrix
    description: One row per film, with a column per genre that is 1 if it has the genre.
    config:
      materialized: view
      persist_docs: {relation: true, columns: false}
      # Its columns are known only once it is built.
      post_hook: |
        {% for column in (adapter.get_columns_in_relation(this) if execute else []) %}
        comment on column {{ this }}.{{ sortyard.identifier(column.name) }}
        is '{{ "The film." if loop.first else "1 if the film has this genre, or else 0." }}';
        {% endfor %}

  - name: similar_movies
    description: Takes a movie_id, and gives the ten films whose plots' topics are most alike.
    config: {materialized: stored_macro}

  - name: predict_movie_genres
    description: Takes a plot, and gives its likely genres by the default classifier.
    config: {materialized: stored_macro}

  - name: explain_movie_genre
    description: Takes a plot and a genre, and gives each term's contribution to the log-odds.
    config: {materialized: stored_macro}
