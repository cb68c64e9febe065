with usage as (
    select
        part_id,
        count(distinct set_id) as set_count,
        cast(sum(piece_count) as bigint) as piece_count
    from {{ ref('int_lego__set_parts') }}
    group by part_id
)

-- Some inventories name a part that the list of parts lacks. It stays, without a name.
select
    coalesce(parts.part_id, usage.part_id) as part_id,
    parts.part_name,
    parts.part_category_id,
    categories.part_category_name,
    coalesce(usage.set_count, 0) as set_count,
    coalesce(usage.piece_count, 0) as piece_count
from {{ ref('stg_lego__parts') }} as parts
full join usage on parts.part_id = usage.part_id
left join {{ ref('stg_lego__part_categories') }} as categories using (part_category_id)
