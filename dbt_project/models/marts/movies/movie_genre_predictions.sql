select
    'default' as classifier,
    movie_id,
    label as genre,
    probability,
    is_predicted,
    is_actual,
    split
from {{ ref('movie_label_predictions') }}
