select
    films.movie_id as document_id,
    films.title,
    films.release_year,
    plots.plot as text,
    -- Null for a plot without metadata, which is then scored but not trained on.
    films.genres as labels,
    splits.split
from {{ ref('stg_movies__plots') }} as plots
inner join {{ ref('int_movies__films') }} as films using (movie_id)
left join {{ ref('int_movies__published_splits') }} as splits using (movie_id)
