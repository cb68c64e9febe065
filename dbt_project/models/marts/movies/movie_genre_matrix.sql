{{ sortyard.multi_hot(ref('movie_films'), ref('movie_genres'), key='movie_id', label='genre') }}
