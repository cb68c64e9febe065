{# The twenty likeliest terms of each topic, at every k of the sweep and at the model's own. #}
{% macro topic_terms_by_k(sweep, fit, topic_terms) -%}
    select cast({{ sortyard._own_k(fit) }} as integer) as k, topic_id, term, probability
    from {{ topic_terms }}
    where probability_rank <= 20
    union all
    select k, topic_id, term, probability
    from (select unnest(top_terms, recursive := true) from {{ sortyard._latest_sweep(sweep) }})
    where k <> {{ sortyard._own_k(fit) }}
    order by k, topic_id, probability desc
{%- endmacro %}


{# Where the documents of each topic at one k go at another. #}
{% macro topic_map(sweep, fit, mixtures) -%}
    with partitions as ({{ sortyard.topics_by_k(sweep, fit, mixtures) }}),

    flows as (
        select
            origin.k as from_k,
            origin.topic_id as from_topic_id,
            destination.k as to_k,
            destination.topic_id as to_topic_id,
            count(*) as document_count
        from partitions as origin
        inner join partitions as destination
            on origin.document_id = destination.document_id and origin.k <> destination.k
        group by all
    )

    select
        *,
        document_count / sum(document_count) over move as document_share,
        row_number() over (move order by document_count desc, to_topic_id) = 1 as is_successor
    from flows
    window move as (partition by from_k, from_topic_id, to_k)
    order by from_k, to_k, from_topic_id, document_count desc, to_topic_id
{%- endmacro %}


{# The ten top documents of each topic at one k, and whether they stay with it at another. #}
{% macro topic_map_documents(sweep, fit, mixtures, topic_map, key='document_id') -%}
    with partitions as ({{ sortyard.topics_by_k(sweep, fit, mixtures) }}),

    top_documents as (
        select *, row_number() over (partition by k, topic_id order by topic_share desc, document_id) as document_rank
        from partitions
        where document_id in (select document_id from partitions group by all having count(*) > 1)
        qualify document_rank <= 10
    )

    select
        map.from_k,
        map.from_topic_id,
        map.to_k,
        origin.document_id as {{ sortyard.identifier(key) }},
        origin.document_rank,
        map.to_topic_id,
        map.is_successor as stays
    from top_documents as origin
    inner join partitions as destination on origin.document_id = destination.document_id
    inner join (select * from {{ topic_map }}) as map
        on (map.from_k, map.from_topic_id, map.to_k, map.to_topic_id)
        = (origin.k, origin.topic_id, destination.k, destination.topic_id)
    order by map.from_k, map.to_k, map.from_topic_id, origin.document_rank
{%- endmacro %}
