select
    'default' as classifier,
    split,
    metric,
    value
from {{ ref('movie_label_scores') }}
union all
select
    'baseline' as classifier,
    split,
    metric,
    baseline_value as value
from {{ ref('movie_label_scores') }}
