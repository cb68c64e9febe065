{{ sortyard.label_examples(
    ref('movie_label_input'), **sortyard.split_settings(ref('movie_label_settings'))
) }}
