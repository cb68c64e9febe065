{# A row per topic. Its name is the user's, or else the fit's, or else its three most relevant terms. #}
{% macro topics(fit, topic_terms, mixtures) -%}
    {%- set traits = ['coherence', 'npmi', 'exclusivity', 'map_x', 'map_y'] -%}
    with topics as (
        select unnest(ids) as topic_id, {{ 'unnest(names)' if sortyard.wording(fit) else 'cast(null as varchar)' }} as fitted_name
        {%- for trait in traits %}, unnest({{ trait }}) as {{ trait }}{% endfor %}
        from {{ sortyard.latest_fit(fit) }}
    ),

    top_terms as (
        select
            topic_id,
            string_agg(term, ', ' order by relevance_rank) filter (relevance_rank <= 3) as generated_name,
            string_agg(term, ', ' order by relevance_rank) as top_terms
        from (
            -- A topic of one color or item is not named after traces of others.
            select *, probability * 50 >= first(probability) over (partition by topic_id order by relevance_rank) as is_substantial
            from {{ topic_terms }}
            where relevance_rank <= 10
        )
        where is_substantial
        group by topic_id
    ),

    sizes as (
        select topic_id, count(*) as document_count
        from ({{ sortyard._main_topics(mixtures) }})
        group by topic_id
    ),

    shares as (
        select topic_id, sum(topic_share) / sum(sum(topic_share)) over () as corpus_share
        from {{ mixtures }}
        group by topic_id
    )

    select
        topic_id,
        coalesce(
            given.name,
            coalesce(fitted_name, generated_name) || case
                when row_number() over (partition by coalesce(fitted_name, generated_name) order by topic_id) > 1
                    then ' (' || topic_id || ')'
                else ''
            end
        ) as topic_name,
        top_terms,
        coalesce(document_count, 0) as document_count,
        coalesce(corpus_share, 0) as corpus_share,
        {{ traits | join(', ') }}
    from topics
    left join top_terms using (topic_id)
    left join sizes using (topic_id)
    left join shares using (topic_id)
    left join {{ sortyard._given_names(fit) }} as given on topic_id = given.id
    order by topic_id
{%- endmacro %}


{% macro _main_topics(mixtures) -%}
    select document_id, topic_id, topic_share, status
    from {{ mixtures }}
    qualify row_number() over (partition by document_id order by topic_share desc, topic_id) = 1
{%- endmacro %}


{# A row per document and topic that makes up at least 1% of it. #}
{% macro document_topics(mixtures, topics, key='document_id') -%}
    select
        document_id as {{ sortyard.identifier(key) }},
        topic_id,
        topic_name,
        topic_share
    from {{ mixtures }} inner join {{ topics }} using (topic_id)
    order by document_id, topic_id
{%- endmacro %}


{# A row per document, with its main topic or the reason why it has none. #}
{% macro topic_assignments(mixtures, topics, key='document_id') -%}
    select
        document_id as {{ sortyard.identifier(key) }},
        topic_id,
        topic_name,
        topic_share,
        status
    from ({{ sortyard._main_topics(mixtures) }}) left join {{ topics }} using (topic_id)
    order by document_id
{%- endmacro %}
