{{ sortyard.vocabulary(
    ref('lego_topic_counts'), **sortyard.vocabulary_settings(ref('lego_topic_settings'))
) }}
