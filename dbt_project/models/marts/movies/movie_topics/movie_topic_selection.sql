{{ sortyard.selection(ref('movie_topic_sweep')) }}
