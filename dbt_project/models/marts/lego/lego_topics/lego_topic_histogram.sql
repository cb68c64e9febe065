{{ sortyard.topic_histogram(
    ref('lego_topic_mixtures'), ref('lego_topic_fit')
) }}
