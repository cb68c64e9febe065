{# A row per document, with its split at the fit, or `new` if it was added since. #}
{% macro label_assignments(probabilities, fit, key='document_id') -%}
    with documents as (
        select
            document_id,
            string_agg(label, ', ' order by probability desc, label) filter (is_predicted) as predicted_labels,
            min(status) as status,
            arg_min(label, (-probability, label)) as top_label,
            max(probability) as top_probability
        from {{ probabilities }}
        group by document_id
    ),

    splits as (
        select unnest(training_keys) as training_key, unnest(training_splits) as split
        from {{ sortyard.latest_fit(fit) }}
    )

    select
        document_id as {{ sortyard.identifier(key) }},
        coalesce(split, 'new') as split,
        predicted_labels,
        status,
        top_label,
        top_probability
    from documents left join splits on {{ sortyard._key_text('document_id') }} = training_key
    order by document_id
{%- endmacro %}


{# A row per document and likely label: those predicted, and the five likeliest. #}
{% macro label_predictions(probabilities, fit, examples, key='document_id') -%}
    select
        document_id as {{ sortyard.identifier(key) }},
        label,
        probability,
        is_predicted,
        list_contains(labels, label) as is_actual,
        split
    from {{ probabilities }}
    inner join (select document_id, labels from {{ examples }}) using (document_id)
    inner join (select document_id, split from ({{ sortyard.label_assignments(probabilities, fit) }})) using (document_id)
    where label is not null
    order by document_id, probability desc, label
{%- endmacro %}


{# A row per split and metric, as measured at the fit, beside a baseline of the commonest labels. #}
{% macro label_scores(fit) -%}
    select score.split, score.metric, score.value, baseline.value as baseline_value
    from (select unnest(scores) as score, unnest(baseline_scores) as baseline from {{ sortyard.latest_fit(fit) }})
{%- endmacro %}


{# A row per split and label. #}
{% macro scores_by_label(fit) -%}
    select unnest(label_scores, recursive := true) from {{ sortyard.latest_fit(fit) }}
{%- endmacro %}
