select
    movie_id as document_id,
    plot as text
from {{ ref('stg_movies__plots') }}
