{{ sortyard.label_predictions(
    ref('movie_label_probabilities'),
    ref('movie_label_fit'),
    ref('movie_label_examples'),
    key='movie_id'
) }}
