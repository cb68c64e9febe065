select
    plots.movie_id,
    plots.line_number,
    metadata.freebase_id,
    metadata.title,
    metadata.release_date,
    metadata.release_year,
    metadata.box_office_revenue,
    metadata.runtime_minutes,
    metadata.languages,
    metadata.countries,
    metadata.genres,
    metadata.movie_id is not null as has_metadata
from {{ ref('stg_movies__plots') }} as plots
left join {{ ref('stg_movies__metadata') }} as metadata using (movie_id)
