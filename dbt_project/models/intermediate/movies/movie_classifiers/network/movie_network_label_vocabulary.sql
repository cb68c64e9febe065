{{ sortyard.vocabulary(
    ref('movie_label_counts'),
    documents=ref('movie_label_examples'),
    split='train',
    **sortyard.vocabulary_settings(ref('movie_network_label_settings'))
) }}
