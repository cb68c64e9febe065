{{ sortyard.topic_shares_by(
    ref('lego_set_topics'), ref('lego_sets'), 'set_id', ['root_theme_id', 'root_theme_name']
) }}
