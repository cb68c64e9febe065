{# The twenty terms that speak most for each label. A fit without weights for terms has none. #}
{% macro label_terms(fit) -%}
    select *, cast(row_number() over (partition by label order by weight desc, term) as integer) as term_rank
    from (select unnest(top_terms, recursive := true) from {{ sortyard.latest_fit(fit) }})
    order by label, term_rank
{%- endmacro %}


{# A row per epoch, split and metric. A fit that is no network has none. #}
{% macro label_epochs(fit) -%}
    select epoch, split, metric, value, epoch = chosen_epoch as is_chosen
    from (select unnest(epochs, recursive := true), chosen_epoch from {{ sortyard.latest_fit(fit) }})
    order by epoch, split, metric
{%- endmacro %}


{# Five test documents whose labels were all found and no others, and five where none was right. #}
{% macro label_showcase(predictions, examples, key='document_id', wording=none, titles=none) -%}
    {%- set name = sortyard.identifier(key) -%}
    with judged as (
        select
            {{ name }} as document_id,
            string_agg(label, ', ' order by label) as predicted_labels,
            count(*) filter (is_actual) as right_count,
            count(*) as predicted_count
        from {{ predictions }}
        where split = 'test' and is_predicted
        group by all
    ),

    chosen as (
        select document_id, right_count > 0 as is_right, predicted_labels, array_to_string(labels, ', ') as actual_labels
        from judged inner join (select document_id, labels from {{ examples }}) using (document_id)
        where len(labels) > 0 and (right_count = 0 or right_count = greatest(predicted_count, len(labels)))
        qualify row_number() over (partition by is_right order by md5({{ sortyard._key_text('document_id') }})) <= 5
    ),

    texts as materialized (
        select document_id, text from {{ examples }} where document_id in (select document_id from chosen)
    )

    select document_id as {{ name }}, is_right, predicted_labels, actual_labels, {{ sortyard._excerpt('text') }} as excerpt,
        {{ 'title' if titles else 'cast(null as varchar) as title' }}
    from chosen inner join ({{ sortyard.clean_texts('texts', wording) }}) using (document_id)
    {{ 'left join ' ~ titles ~ ' using (document_id)' if titles }}
    order by is_right desc, document_id
{%- endmacro %}


{#
    For a view: a row per key of `documents`, with a 0/1 column for each label in `labels`, which
    has a row per key and label.
#}
{% macro multi_hot(documents, labels, key='document_id', label='label') -%}
    {%- set name, column = sortyard.identifier(key), sortyard.identifier(label) -%}
    {%- set table = sortyard._existing(labels) -%}
    {%- set values = sortyard._read_json('select to_json(list(distinct ' ~ column ~ ' order by ' ~ column ~ ')) from ' ~ table) if table else none -%}
    select
        {{ name }}
        {%- for value in values or [] %},
        cast(count(*) filter (given.{{ column }} = {{ sortyard.literal(value) }}) as tinyint) as {{ sortyard.identifier(value) }}
        {%- endfor %}
    from {{ sortyard.portable(documents) }}
    left join {{ sortyard.portable(labels) }} as given using ({{ name }})
    group by 1
{%- endmacro %}


{% macro _label_queue(ranking, examples, key, wording, titles) -%}
    with texts as materialized (
        select document_id, text, labels from {{ examples }} where document_id in (select document_id from {{ ranking }})
    )

    select
        document_id as {{ sortyard.identifier(key) }},
        queue_rank,
        reason,
        suggested_label,
        array_to_string(labels, ', ') as actual_labels,
        {{ sortyard._excerpt('text') }} as excerpt,
        title
    from {{ ranking }}
    left join {{ titles }} using (document_id)
    inner join (select document_id, labels from texts) using (document_id)
    inner join ({{ sortyard.clean_texts('texts', wording) }}) using (document_id)
    order by queue_rank
{%- endmacro %}
