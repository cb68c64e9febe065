{{ sortyard.document_terms(
    ref('lego_topic_input'), **sortyard.term_settings(ref('lego_topic_settings'))
) }}
