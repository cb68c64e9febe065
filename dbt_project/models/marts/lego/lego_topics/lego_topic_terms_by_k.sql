{{ sortyard.topic_terms_by_k(
    ref('lego_topic_sweep'), ref('lego_topic_fit'), ref('lego_topic_terms')
) }}
