{{ sortyard.document_topics(
    ref('movie_topic_mixtures'), ref('movie_topics'), key='movie_id'
) }}
