select
    plots.movie_id,
    plots.plot,
    plots.line_number,
    metadata.* exclude (movie_id),
    metadata.movie_id is not null as has_metadata
from {{ ref('stg_movies__plots') }} as plots
left join {{ ref('stg_movies__metadata') }} as metadata using (movie_id)
