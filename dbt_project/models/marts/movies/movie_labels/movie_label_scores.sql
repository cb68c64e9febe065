{{ sortyard.label_scores(ref('movie_label_fit')) }}
