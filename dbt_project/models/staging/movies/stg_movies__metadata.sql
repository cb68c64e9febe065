select
    movie_id,
    freebase_id,
    title,
    -- Stays text: it is a year, a month or a day.
    release_date,
    try_cast(left(release_date, 4) as integer) as release_year,
    box_office_revenue,
    runtime_minutes,
    {{ sortyard.parse_labels('languages', 'json') }} as languages,
    {{ sortyard.parse_labels('countries', 'json') }} as countries,
    {{ sortyard.parse_labels('genres', 'json') }} as genres
from {{ source('movies', 'metadata') }}
