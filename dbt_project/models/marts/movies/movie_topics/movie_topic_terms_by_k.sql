{{ sortyard.topic_terms_by_k(
    ref('movie_topic_sweep'), ref('movie_topic_fit'), ref('movie_topic_terms')
) }}
