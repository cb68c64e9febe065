{{ sortyard.label_terms(ref('movie_label_fit')) }}
