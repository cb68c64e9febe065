with scores as (
    {% for classifier, prefix in movie_classifiers().items() %}
        select
            '{{ classifier }}' as classifier,
            *
        from ({{ sortyard.scores_by_label(ref(prefix ~ '_fit')) }})
        union all by name
    {% endfor %}
    select
        'baseline' as classifier,
        unnest(baseline_label_scores, recursive := true)  -- noqa: AL03
    from {{ sortyard.latest_fit(ref('movie_label_fit')) }}
)

select
    classifier,
    split,
    label as genre,
    document_count as movie_count,
    predicted_count,
    precision,
    recall,
    f1,
    hamming_loss,
    brier
from scores
