select
    document_id as movie_id,
    unnest(labels) as genre
from {{ ref('movie_label_examples') }}
