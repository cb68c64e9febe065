{{ sortyard.topic_map_documents(
    ref('movie_topic_sweep'),
    ref('movie_topic_fit'),
    ref('movie_topic_mixtures'),
    ref('movie_topic_map'),
    key='movie_id'
) }}
