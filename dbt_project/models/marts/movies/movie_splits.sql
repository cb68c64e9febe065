select
    movie_id,
    split
from {{ ref('movie_label_assignments') }}
where split <> 'unlabelled'
