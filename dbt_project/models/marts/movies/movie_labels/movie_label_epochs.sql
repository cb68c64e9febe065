{{ sortyard.label_epochs(ref('movie_label_fit')) }}
