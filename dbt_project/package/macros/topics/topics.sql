{#
    A row per topic of the fit: `fitted_id, place, topic_id, given_name`. Topics that share a name are
    shown under the lowest of their ids. The name `-` drops a topic, and its `topic_id` is null.
#}
{% macro _shown_topics(fit) -%}
    select
        fitted_id,
        place,
        case
            when given_name is null then fitted_id
            when given_name <> '-' then min(fitted_id) over (partition by lower(given_name))
        end as topic_id,
        given_name
    from (
        select fitted_id, place, coalesce(nullif(trim(given.name), ''), seed) as given_name
        from (
            select unnest(ids) as fitted_id, generate_subscripts(ids, 1) as place, unnest({{ sortyard._later_column(fit, 'seeds', 'varchar[]') }}) as seed
            from {{ sortyard.latest_fit(fit) }}
        )
        left join {{ sortyard._given_names(fit) }} as given on fitted_id = given.id
    )
{%- endmacro %}


{# A row per topic. Its name is the user's, or else the fit's, or else its three most relevant terms. #}
{% macro topics(fit, topic_terms, mixtures) -%}
    {%- set scores = ['coherence', 'npmi', 'exclusivity'] -%}
    {%- set traits = scores + ['map_x', 'map_y'] -%}
    with shown as (select * from ({{ sortyard._shown_topics(fit) }}) where topic_id is not null),

    topics as (
        select
            topic_id,
            arg_min(given_name, fitted_id) as given_name,
            arg_min(fitted_name, fitted_id) as fitted_name,
            {#- The fit measured these on each part of a merged topic, not on the whole. #}
            {%- for score in scores %}
            case when count(*) = 1 then min({{ score }}) end as {{ score }},
            {%- endfor %}
            avg(map_x) as map_x,
            avg(map_y) as map_y,
            bool_and(is_junk and given_name is null) as is_likely_junk
        from (
            select unnest(ids) as fitted_id, unnest(names) as fitted_name, unnest(is_junk) as is_junk
            {%- for trait in traits %}, unnest({{ trait }}) as {{ trait }}{% endfor %}
            from {{ sortyard.latest_fit(fit) }}
        )
        inner join shown using (fitted_id)
        group by topic_id
    ),

    neighbours as (
        select own.topic_id, other.topic_id as nearest_topic_id, pair.similarity as nearest_similarity
        from (select unnest(neighbours, recursive := true) from {{ sortyard.latest_fit(fit) }}) as pair
        inner join shown as own on pair.place = own.place
        inner join shown as other on pair.other = other.place and own.topic_id <> other.topic_id
        qualify row_number() over (partition by own.topic_id order by pair.similarity desc, other.topic_id) = 1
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
    ),

    names as (
        select
            topic_id,
            coalesce(
                given_name,
                own_name || case
                    when row_number() over (partition by coalesce(given_name, own_name) order by given_name nulls last, topic_id) > 1
                        then ' (' || topic_id || ')'
                    else ''
                end
            ) as topic_name
        from (select *, coalesce(fitted_name, generated_name) as own_name from topics left join top_terms using (topic_id))
    )

    select
        topic_id,
        topic_name,
        top_terms,
        coalesce(document_count, 0) as document_count,
        coalesce(corpus_share, 0) as corpus_share,
        {{ traits | join(', ') }},
        is_likely_junk,
        nearest_topic_id,
        (select topic_name from names where topic_id = nearest_topic_id) as nearest_topic_name,
        nearest_similarity
    from topics
    inner join names using (topic_id)
    left join top_terms using (topic_id)
    left join sizes using (topic_id)
    left join shares using (topic_id)
    left join neighbours using (topic_id)
    order by topic_id
{%- endmacro %}


{% macro _main_topics(mixtures) -%}
    select * from {{ mixtures }} where is_main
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
        status,
        is_outlier
    from ({{ sortyard._main_topics(mixtures) }}) left join {{ topics }} using (topic_id)
    order by document_id
{%- endmacro %}
