{{ sortyard.typical_documents(
    ref('movie_topic_mixtures'),
    ref('movie_topic_input'),
    key='movie_id',
    **sortyard.input_settings(ref('movie_topic_settings'))
) }}
