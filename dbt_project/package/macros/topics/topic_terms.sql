{# A row per topic and term, with its probability and its relevance. #}
{% macro topic_terms(fit, relevance_lambda=0.6) -%}
    with topics as (
        select topic_id, counts, term_prior
        from (select unnest(ids) as fitted_id, unnest(term_counts) as counts, term_prior from {{ sortyard.latest_fit(fit) }})
        inner join ({{ sortyard._shown_topics(fit) }}) using (fitted_id)
        where topic_id is not null
    ),

    terms as (
        select unnest(terms) as term, generate_subscripts(terms, 1) as position
        from {{ sortyard.latest_fit(fit) }}
    ),

    smoothed as (
        select topic_id, position, sum(cast(term_count as double)) + min(term_prior) as weight
        from (select topic_id, generate_subscripts(counts, 1) as position, unnest(counts) as term_count, term_prior from topics)
        group by topic_id, position
    ),

    probabilities as (
        select
            topic_id,
            term,
            weight / topic_weight as probability,
            term_weight / (select sum(weight) from smoothed) as overall_probability
        from smoothed
        inner join (select topic_id, sum(weight) as topic_weight from smoothed group by all) using (topic_id)
        inner join (select position, sum(weight) as term_weight from smoothed group by all) using (position)
        inner join terms using (position)
    )

    {{ sortyard.rank_terms('probabilities', 'term', relevance_lambda) }}
{%- endmacro %}


{#
    An expression: lambda * ln p(term | topic) + (1 - lambda) * ln(p(term | topic) / p(term)), by
    Sievert and Shirley (2014). The report's slider uses it too.
#}
{% macro relevance(weight, probability='probability', overall='overall_probability') -%}
    ln({{ probability }}) - (1 - {{ weight }}) * ln({{ overall }})
{%- endmacro %}


{# Adds relevance and ranks to `topic_id, probability, overall_probability` and the column `term`. #}
{% macro rank_terms(probabilities, term, relevance_lambda=0.6) -%}
    select
        topic_id,
        {{ term }},
        probability,
        {{ sortyard.relevance(relevance_lambda) }} as relevance,
        overall_probability,
        {%- for measure in ['probability', 'relevance'] %}
        cast(row_number() over (partition by topic_id order by {{ measure }} desc, {{ term }}) as integer)
            as {{ measure }}_rank{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ probabilities }}
    order by topic_id, relevance_rank
{%- endmacro %}
