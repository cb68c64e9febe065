{{ sortyard.topic_histogram(
    ref('movie_topic_mixtures'), ref('movie_topic_fit')
) }}
