{#
    An expression: the labels in `column` as a list of text. `format` is `list`, `json` (an array,
    a list as Python prints it, or an object whose values are the labels) or `text`, which `separator` may split.
#}
{% macro parse_labels(column, format='text', separator=none) -%}
    {{ sortyard.check_choice('parse_labels', 'format', format, ['list', 'json', 'text']) }}
    {%- set text = "nullif(trim(cast(" ~ column ~ " as varchar)), '')" -%}
    {%- set quoted = "''(?:[^''\\\\]|\\\\.)*''|\"(?:[^\"\\\\]|\\\\.)*\"" -%}
    {%- if format == 'list' -%}
        cast({{ column }} as varchar[])
    {%- elif format == 'json' -%}
        case json_type(try_cast({{ text }} as json))
            when 'ARRAY' then json_extract_string({{ text }}, '$[*]')
            when 'OBJECT' then json_extract_string({{ text }}, '$.*')
            when 'NULL' then null
            else case
                when {{ text }} is null or lower({{ text }}) in ('nan', 'none', 'n/a') then null
                -- Python puts commas between the quoted items, and numpy does not.
                when regexp_full_match({{ text }}, '[\[({]\s*(({{ quoted }}),?\s*)+[\])}]')
                    then list_transform(
                        regexp_extract_all({{ text }}, '{{ quoted }}'),
                        lambda item: regexp_replace(item[2:-2], '\\(.)', '\1', 'g')
                    )
                else coalesce(
                    try_cast({{ text }} as varchar[]),
                    error('These labels are not a JSON array or object: ' || {{ text }})
                )
            end
        end
    {%- elif separator -%}
        string_split({{ text }}, {{ sortyard.literal(separator) }})
    {%- else -%}
        if({{ text }} is null, null, [{{ text }}])
    {%- endif -%}
{%- endmacro %}


{# An expression: a list with the column's own name where it holds 1, true, yes or x. #}
{% macro _flagged_label(name) -%}
    {%- set text = "nullif(lower(trim(cast(" ~ sortyard.identifier(name) ~ " as varchar))), '')" -%}
    case
        when {{ text }} in ('1', '1.0', 'true', 'yes', 'y', 'x') then [{{ sortyard.literal(name) }}]
        when {{ text }} in ('0', '0.0', 'false', 'no', 'n') then []
        when {{ text }} <> 'n/a' then error({{ sortyard.literal(name ~ ' must hold 0 or 1, and holds: ') }} || {{ text }})
    end
{%- endmacro %}


{#
    A row per document: `document_id, text, labels, split, given_split`. `documents` has the first
    four, and its `split` may be null. Such rows are split by a hash of their key, so that no row ever moves.
    Labels that differ only in case take their commonest spelling. A row with only N/A is unlabelled.
#}
{% macro label_examples(documents, devtest_share=0.15, test_share=0.15) -%}
    {%- set is_no_label = "lower(label) in ('n/a', '#n/a', 'n.a.', '<na>', '-')" %}
    with spellings as (
        select label, first_value(label) over (partition by lower(label) order by count(*) desc, label) as commonest
        from (select trim(unnest(labels)) as label from {{ documents }})
        group by label
    ),

    respellings as (
        select map(list(label), list(commonest)) as respelling from spellings where label <> commonest
    ),

    spelled as not materialized (
        select
            document_id,
            text,
            list_distinct(list_transform(labels, lambda label: nullif(trim(label), ''))) as trimmed,
            list_filter(trimmed, lambda label: not {{ is_no_label }}) as real_labels,
            case when len(real_labels) > 0 or len(trimmed) = 0
                then list_sort(list_distinct(list_transform(real_labels, lambda label: coalesce(respelling[label], label))))
            end as label_list,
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
        from {{ documents }} cross join respellings
    )

    select
        document_id,
        text,
        label_list as labels,
        case
            when label_list is null then 'unlabelled'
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


{# A subquery with the documents whose words a fit may know: unlabelled ones too, but none of the test split. #}
{% macro _learned_documents(splits, examples) -%}
    (
        select document_id from {{ splits }}
        where split in ('train', 'devtest', 'unlabelled')
        except
        select document_id from {{ examples }} where given_split not in ('train', 'devtest')
    )
{%- endmacro %}
