{{ sortyard.recommended_k(ref('movie_topic_sweep')) }}
