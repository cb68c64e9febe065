{{ sortyard.scores_by_label(ref('movie_label_fit')) }}
