{% for classifier, prefix in movie_classifiers().items() %}
    select
        '{{ classifier }}' as classifier,
        split,
        label as genre,
        document_count as movie_count,
        predicted_count,
        precision,
        recall,
        f1,
        hamming_loss,
        brier
    from ({{ sortyard.scores_by_label(ref(prefix ~ '_fit')) }})
    {{ 'union all' if not loop.last }}
{% endfor %}
