{{ sortyard.vocabulary(
    ref('movie_topic_counts'), **sortyard.vocabulary_settings(ref('movie_topic_settings'))
) }}
