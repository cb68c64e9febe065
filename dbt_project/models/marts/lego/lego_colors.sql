with usage as (
    select
        term as color_id,
        count(*) as set_count,
        cast(sum(term_count) as bigint) as piece_count
    from {{ ref('int_lego__document_terms') }}
    group by term
)

select
    colors.color_id,
    colors.color_name,
    colors.color_hex,
    colors.is_transparent,
    coalesce(usage.set_count, 0) as set_count,
    coalesce(usage.piece_count, 0) as piece_count,
    coalesce(usage.piece_count / sum(usage.piece_count) over (), 0) as piece_share
from {{ ref('stg_lego__colors') }} as colors
left join usage using (color_id)
order by colors.color_id
