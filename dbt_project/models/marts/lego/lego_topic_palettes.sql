-- Each color gets its whole percents, and the largest remainders get the bricks left over.
with whole_percents as (
    select
        topic_id,
        color_id,
        color_name,
        color_hex,
        probability_rank,
        cast(floor(probability * 100) as integer) as brick_count,
        row_number() over (
            partition by topic_id
            order by probability * 100 - floor(probability * 100) desc, color_id asc
        ) as remainder_rank
    from {{ ref('lego_topic_colors') }}
),

apportioned as (
    select
        * exclude (brick_count),
        brick_count + cast(
            remainder_rank <= 100 - sum(brick_count) over (partition by topic_id) as integer
        ) as brick_count
    from whole_percents
),

bricks as (
    select
        *,
        unnest(range(brick_count)) as repetition
    from apportioned
)

select
    topic_id,
    row_number() over (partition by topic_id order by probability_rank, repetition) as brick_number,
    color_id,
    color_name,
    color_hex
from bricks
order by topic_id, brick_number
