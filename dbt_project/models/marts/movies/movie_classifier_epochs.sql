{% for classifier, prefix in movie_classifiers().items() %}
    select
        '{{ classifier }}' as classifier,
        epoch,
        split,
        metric,
        value,
        is_chosen
    from ({{ sortyard.label_epochs(ref(prefix ~ '_fit')) }})
    {{ 'union all' if not loop.last }}
{% endfor %}
