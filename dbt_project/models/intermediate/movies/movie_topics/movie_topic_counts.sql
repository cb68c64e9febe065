{{ sortyard.document_terms(
    ref('movie_topic_input'), **sortyard.term_settings(ref('movie_topic_settings'))
) }}
