{% for classifier, prefix in movie_classifiers().items() %}
    select
        '{{ classifier }}' as classifier,
        split,
        metric,
        value
    from ({{ sortyard.label_scores(ref(prefix ~ '_fit')) }})
    union all
{% endfor %}
select
    'baseline' as classifier,
    split,
    metric,
    baseline_value
from {{ ref('movie_label_scores') }}
