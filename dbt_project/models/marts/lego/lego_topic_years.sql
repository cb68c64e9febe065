{{ sortyard.topic_shares_by(ref('lego_set_topics'), ref('lego_sets'), 'set_id', ['release_year']) }}
