{{ sortyard.topics(
    ref('movie_topic_fit'), ref('movie_topic_terms'), ref('movie_topic_mixtures')
) }}
