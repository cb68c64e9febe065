{{ sortyard.similar_documents(
    ref('movie_document_topics'), 'movie_id', ref('movie_films'), ['title', 'release_year']
) }}
