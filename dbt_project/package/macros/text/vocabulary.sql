{#
    A row per term that is kept: `term, document_count, term_count, idf`.

    `min_df` below 1, and `max_df` up to 1, are shares of the documents; larger values are counts.
    A `min_df` of `auto` is 5, and falls to 2 between 1,000 and 400 documents.
    A lone code is a term with a digit that one document has, such as an order's number.
    `keep_words` overrules every list and limit.
    With `documents`, and optionally their `split`, only those are counted, empty ones included.
#}
{% macro vocabulary(
    counts, variant='sklearn', documents=none, split=none, min_df=1, max_df=1, max_features=none,
    stop_words=[], stop_lists=none, detect_languages=false, keep_numbers=true, phrases=false, keep_words=[],
    keep_lone_codes=true
) -%}
    {{ sortyard.check_choice('vocabulary', 'variant', variant, ['sklearn', 'tidytext']) }}
    {%- set is_kept = sortyard._plain_word('cast(term as varchar)') ~ ' in (' ~ sortyard._plain_words(keep_words) ~ ')' -%}
    {%- set chosen -%}
        select distinct document_id from {{ documents }}
        {%- if split %} where split = {{ sortyard.literal(split) }}{% endif %}
    {%- endset %}
    with counted as not materialized (
        select document_id, term, term_count from {{ counts }}
        {%- if documents %} where document_id in ({{ chosen }}){% endif %}
    ),

    corpus as (
        {%- if documents and variant == 'sklearn' %}
        select count(*) as size from ({{ chosen }})
        {%- else %}
        select count(distinct document_id) as size from counted
        {%- endif %}
    ),

    frequencies as (
        select
            term,
            count(*) as document_count,
            cast(sum(term_count) as bigint) as term_count
        from counted
        group by term
    )
    {%- if stop_words or stop_lists %},

    {{ sortyard._stopped_terms(stop_words, stop_lists, detect_languages, phrases) }}
    {%- endif %}

    select
        term,
        document_count,
        term_count,
        {%- if variant == 'sklearn' %}
        ln((1 + size) / (1 + document_count)) + 1 as idf
        {%- else %}
        ln(size / document_count) as idf
        {%- endif %}
    from frequencies cross join corpus
    where
        {%- if keep_words %}
        {{ is_kept }} or
        {%- endif %}
        {%- if min_df == 'auto' %}
        document_count >= least(greatest(size / 200, 2), 5)
        {%- else %}
        document_count >= {{ min_df }}{{ ' * size' if min_df < 1 }}
        {%- endif %}
        and document_count <= {{ max_df }}{{ ' * size' if max_df <= 1 }}
        {%- if not keep_lone_codes %}
        and (document_count > 1 or not regexp_matches(term, '\d'))
        {%- endif %}
        {%- if not keep_numbers %}
        and not regexp_matches(term, '(^| )[\p{N}_+#-]+( |$)')
        {%- endif %}
        {%- if stop_words or stop_lists %}
        and term not in (select term from stopped_terms)
        {%- endif %}
    {%- if max_features %}
    order by {{ is_kept ~ ' desc, ' if keep_words }}term_count desc, term
    limit {{ max_features }}
    {%- endif %}
{%- endmacro %}
