{{ sortyard.label_assignments(
    ref('movie_label_probabilities'), ref('movie_label_fit'), key='movie_id'
) }}
