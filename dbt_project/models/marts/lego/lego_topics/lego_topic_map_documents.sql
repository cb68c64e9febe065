{{ sortyard.topic_map_documents(
    ref('lego_topic_sweep'),
    ref('lego_topic_fit'),
    ref('lego_topic_mixtures'),
    ref('lego_topic_map'),
    key='set_id'
) }}
