{#
    An expression: the labels in `column` as a list of text. `format` is `list`, `json` (an array,
    or an object whose values are the labels) or `text`, which `separator` may split.
#}
{% macro parse_labels(column, format='text', separator=none) -%}
    {{ sortyard.check_choice('parse_labels', 'format', format, ['list', 'json', 'text']) }}
    {%- set text = "nullif(trim(cast(" ~ column ~ " as varchar)), '')" -%}
    {%- if format == 'list' -%}
        cast({{ column }} as varchar[])
    {%- elif format == 'json' -%}
        case json_type(try_cast({{ text }} as json))
            when 'ARRAY' then json_extract_string({{ text }}, '$[*]')
            when 'OBJECT' then json_extract_string({{ text }}, '$.*')
            when 'NULL' then null
            else if({{ text }} is null, null, error('These labels are not a JSON array or object: ' || {{ text }}))
        end
    {%- elif separator -%}
        string_split({{ text }}, {{ sortyard.literal(separator) }})
    {%- else -%}
        if({{ text }} is null, null, [{{ text }}])
    {%- endif -%}
{%- endmacro %}


{#
    A row per document: `document_id, text, labels, split, given_split`. `documents` has the first
    four, and its `split` may be null. Such rows are split by a hash of their key, so that no row ever moves.
#}
{% macro label_examples(documents, devtest_share=0.15, test_share=0.15) -%}
    with spelled as not materialized (
        select
            document_id,
            text,
            list_sort(list_distinct(list_transform(labels, lambda label: nullif(trim(label), '')))) as labels,
            case lower(trim(cast(split as varchar)))
                when 'training' then 'train'
                when 'testing' then 'test'
                when 'dev' then 'devtest'
                when 'val' then 'devtest'
                when 'valid' then 'devtest'
                when 'validation' then 'devtest'
                else nullif(lower(trim(cast(split as varchar))), '')
            end as given_split,
            md5_number_lower({{ sortyard._key_text('document_id') }}) / pow(2, 64) as draw
        from {{ documents }}
    )

    select
        document_id,
        text,
        labels,
        case
            when labels is null then 'unlabelled'
            when given_split is null and draw < {{ test_share }} then 'test'
            when given_split is null and draw < {{ test_share + devtest_share }} then 'devtest'
            when given_split is null then 'train'
            -- Without a devtest split of the user's, one is taken from their training rows.
            when given_split = 'train' and draw < {{ devtest_share }}
                and not exists (from spelled where given_split = 'devtest') then 'devtest'
            when given_split in ('train', 'devtest', 'test') then given_split
            else 'unused'
        end as split,
        given_split
    from spelled
{%- endmacro %}
