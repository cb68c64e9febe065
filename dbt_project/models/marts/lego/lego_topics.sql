with named_colors as (
    select
        topic_id,
        color_name as term,
        probability,
        relevance_rank
    from {{ ref('lego_topic_colors') }}
),

topics as (
    {{ sortyard.topics(ref('lego_topic_fit'), 'named_colors', ref('lego_topic_mixtures')) }}
),

blends as (
    select
        topic_id,
        printf(
            '#%02X%02X%02X'
            {%- for start in [2, 4, 6] -%}
                ,
                cast(
                    weighted_avg(
                        cast('0x' || substr(color_hex, {{ start }}, 2) as integer), probability
                    ) as integer
                )
            {%- endfor %}
        ) as color_hex
    from {{ ref('lego_topic_colors') }}
    where relevance_rank <= 2
    group by topic_id
)

select
    topics.topic_id,
    topics.topic_name,
    blends.color_hex,
    topics.document_count as set_count,
    topics.top_terms,
    topics.corpus_share,
    topics.coherence,
    topics.npmi,
    topics.exclusivity,
    topics.map_x,
    topics.map_y,
    topics.nearest_topic_id,
    topics.nearest_similarity
from topics
left join blends using (topic_id)
order by topics.topic_id
