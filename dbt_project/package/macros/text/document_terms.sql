{#
    A row per document and term: `document_id, term, term_count`. `documents` has `document_id`
    and either `text` or, for baskets, `term, term_count`.
#}
{% macro document_terms(documents, input='text', phrases=false, slices=none, text='text', wording=none) -%}
    {{ sortyard.check_choice('document_terms', 'input', input, ['text', 'tokens', 'baskets']) }}
    {%- if input == 'baskets' %}
        {{ sortyard._basket_terms(documents) }}
    {%- else %}
        {#- DuckDB gives one core 122,880 rows at a time, however long they are. Slices use
            all cores, and their smaller hash tables are quicker too. #}
        {%- set slices = slices or sortyard._slice_count(documents if wording and documents is not string else none, text) %}
        {%- for slice in range(slices) %}
        {%- set part -%}
            (select * from {{ documents }}{% if slices > 1 %} where hash(document_id) % {{ slices }} = {{ slice }}{% endif %})
        {%- endset %}
        select
            document_id,
            term,
            cast(count(*) as integer) as term_count
        from ({{ sortyard.tokens(part, input, phrases, text, wording) }})
        group by document_id, term
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    {%- endif %}
{%- endmacro %}


{# A negative count is a return, and nets against its basket. #}
{% macro _basket_terms(baskets) -%}
    select
        document_id,
        term,
        cast(sum(checked_count) as bigint) as term_count
    from (
        select
            document_id,
            cast(term as varchar) as term,
            try_cast(term_count as double) as number,
            case
                when number % 1 = 0 then number
                else error(concat(
                    'The count of ', term, ' in document ', document_id, ' is ',
                    coalesce(cast(term_count as varchar), 'missing'),
                    '. Counts are whole numbers.'
                ))
            end as checked_count
        from (select document_id, term, term_count from {{ baskets }})
        where cast(term as varchar) <> ''
    )
    group by document_id, term
    having sum(checked_count) > 0
{%- endmacro %}


{# A model's patterns take a while to compile for each slice, so little text gets few slices. #}
{% macro _slice_count(documents, text) -%}
    {% if not execute %}{{ return(1) }}{% endif %}
    {% set threads = sortyard._read_once("select to_json(current_setting('threads'))") | int %}
    {% set most = 8 if threads <= 8 else 16 %}
    {% if not documents %}{{ return(most) }}{% endif %}
    {% set megabytes = run_query('select coalesce(sum(strlen(cast(' ~ text ~ ' as varchar))), 0) // 1000000 from ' ~ documents).rows[0][0] | int %}
    {{ return([most, 1 + megabytes, threads * (1 + megabytes // (threads * 25))] | min) }}
{%- endmacro %}


{# The terms of a few phrases, whose `document_id` counts them from 0. For baskets each is one item. #}
{% macro _phrase_terms(texts, input='text', phrases=false, wording=none) -%}
    {%- set text = {'text': 'phrase', 'tokens': "string_split(phrase, ' ')", 'baskets': '[phrase]'}[input] -%}
    {%- set given -%}
        (
            select cast(place - 1 as bigint) as document_id, {{ text }} as text
            from (select unnest(given) as phrase, generate_subscripts(given, 1) as place from (select {{ sortyard._list(texts, 'varchar') }} as given))
        )
    {%- endset -%}
    {{ sortyard.document_terms(given, 'text' if input == 'text' else 'tokens', phrases, slices=1, wording=wording) }}
{%- endmacro %}
