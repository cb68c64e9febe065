select
    movie_id,
    plot,
    line_number
from {{ source('movies', 'plots') }}
