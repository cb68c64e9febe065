{% for classifier, prefix in movie_classifiers().items() %}
    select
        '{{ classifier }}' as classifier,
        movie_id,
        label as genre,
        probability,
        is_predicted,
        is_actual,
        split
    {% if classifier == 'default' %}
        from {{ ref('movie_label_predictions') }}
    {% else %}
        from ({{ sortyard.label_predictions(
            ref(prefix ~ '_probabilities'),
            ref(prefix ~ '_fit'),
            ref('movie_label_examples'),
            key='movie_id'
        ) }})
    {% endif %}
    {{ 'union all' if not loop.last }}
{% endfor %}
