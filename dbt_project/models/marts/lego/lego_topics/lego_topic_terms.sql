{{ sortyard.topic_terms(
    ref('lego_topic_fit'), **sortyard.relevance_settings(ref('lego_topic_settings'))
) }}
