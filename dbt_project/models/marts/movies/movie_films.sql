select
    movie_id,
    title,
    release_date,
    release_year,
    runtime_minutes,
    box_office_revenue,
    array_to_string(languages, ', ') as languages,
    array_to_string(countries, ', ') as countries,
    freebase_id,
    has_metadata,
    plot
from {{ ref('int_movies__films') }}
