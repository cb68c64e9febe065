{#
    A row per document and term: `document_id, term, term_count, tf, idf, tf_idf`.

    Without `vocabulary`, which has `term, idf`, every term is kept and the idf comes from `counts`.
#}
{% macro tf_idf(counts, variant='tidytext', vocabulary=none, log_counts=false) -%}
    {{ sortyard.check_choice('tf_idf', 'variant', variant, ['tidytext', 'sklearn']) }}
    with term_weights as materialized (
        {%- if vocabulary %}
        select term, idf from {{ vocabulary }}
        {%- else %}
        select term, idf from ({{ sortyard.vocabulary(counts, variant) }})
        {%- endif %}
    ),

    known_terms as not materialized (
        select
            document_id,
            term,
            term_count,
            cast({{ '1 + ln(term_count)' if log_counts else 'term_count' }} as double) as frequency,
            idf
        from {{ counts }} inner join term_weights using (term)
    ),

    scales as (
        select
            document_id,
            {{ 'sum(frequency)' if variant == 'tidytext' else 'sqrt(sum(pow(frequency * idf, 2)))' }} as scale
        from known_terms
        group by document_id
    )

    select
        document_id,
        term,
        term_count,
        frequency{{ ' / scale' if variant == 'tidytext' }} as tf,
        idf,
        case when scale > 0 then frequency * idf / scale else 0 end as tf_idf
    from known_terms inner join scales using (document_id)
{%- endmacro %}


{# The rows that a fit sees: unit length, under the vocabulary, idf and `log_counts` that it froze. #}
{% macro fit_tf_idf(counts, fit) -%}
    {{ sortyard.tf_idf(
        counts, 'sklearn', sortyard.fit_vocabulary(fit), sortyard._fit_settings(fit).get('log_counts', false)
    ) }}
{%- endmacro %}
