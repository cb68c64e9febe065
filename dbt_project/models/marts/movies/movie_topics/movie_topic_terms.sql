{{ sortyard.topic_terms(
    ref('movie_topic_fit'), **sortyard.relevance_settings(ref('movie_topic_settings'))
) }}
