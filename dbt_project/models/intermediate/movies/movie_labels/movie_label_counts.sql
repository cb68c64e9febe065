{{ sortyard.document_terms(
    ref('movie_label_input'), **sortyard.term_settings(ref('movie_label_settings'))
) }}
