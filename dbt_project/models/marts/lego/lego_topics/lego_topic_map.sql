{{ sortyard.topic_map(
    ref('lego_topic_sweep'), ref('lego_topic_fit'), ref('lego_topic_mixtures')
) }}
