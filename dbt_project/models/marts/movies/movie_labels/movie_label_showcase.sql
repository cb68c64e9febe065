{{ sortyard.label_showcase(
    ref('movie_label_predictions'), ref('movie_label_examples'), key='movie_id'
) }}
