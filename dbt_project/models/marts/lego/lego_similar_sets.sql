{{ sortyard.similar_documents(
    ref('lego_set_topics'), 'set_id', ref('lego_sets'), ['set_name', 'release_year', 'theme_name']
) }}
