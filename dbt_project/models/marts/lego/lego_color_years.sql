with usage as (
    select
        sets.release_year,
        set_colors.color_id,
        set_colors.color_name,
        count(*) as set_count,
        cast(sum(set_colors.piece_count) as bigint) as piece_count
    from {{ ref('lego_set_colors') }} as set_colors
    inner join {{ ref('lego_sets') }} as sets using (set_id)
    group by all
)

select
    release_year,
    color_id,
    color_name,
    set_count,
    piece_count,
    piece_count / sum(piece_count) over (partition by release_year) as piece_share
from usage
order by release_year, color_id
