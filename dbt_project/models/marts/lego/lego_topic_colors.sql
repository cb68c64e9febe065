-- A term is a color's id, or that and a part's id. Summing makes colors of both.
with color_probabilities as (
    select
        topic_id,
        cast(split_part(term, ':', 1) as integer) as color_id,
        sum(probability) as probability,
        sum(overall_probability) as overall_probability
    from {{ ref('lego_topic_terms') }}
    group by all
),

ranked as (
    {{ sortyard.rank_terms(
        'color_probabilities',
        'color_id',
        sortyard.settings(ref('lego_topic_fit')).get('relevance_lambda')
    ) }}
)

select
    ranked.topic_id,
    ranked.color_id,
    colors.color_name,
    colors.color_hex,
    ranked.probability,
    ranked.relevance,
    ranked.overall_probability,
    ranked.probability_rank,
    ranked.relevance_rank
from ranked
left join {{ ref('stg_lego__colors') }} as colors using (color_id)
order by ranked.topic_id, ranked.relevance_rank
