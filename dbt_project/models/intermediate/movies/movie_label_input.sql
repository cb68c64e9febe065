select
    films.movie_id as document_id,
    films.plot as text,
    -- Null for a plot without metadata, which is then scored but not trained on.
    films.genres as labels,
    splits.split
from {{ ref('int_movies__films') }} as films
left join {{ ref('int_movies__published_splits') }} as splits using (movie_id)
