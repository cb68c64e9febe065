{{ sortyard.topic_map(
    ref('movie_topic_sweep'), ref('movie_topic_fit'), ref('movie_topic_mixtures')
) }}
