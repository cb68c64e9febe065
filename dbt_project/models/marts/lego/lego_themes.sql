with recursive ancestry as (
    select
        theme_id,
        theme_id as root_theme_id,
        1 as depth
    from {{ ref('stg_lego__themes') }}
    where parent_theme_id is null
    union all
    select
        children.theme_id,
        ancestry.root_theme_id,
        ancestry.depth + 1 as depth
    from {{ ref('stg_lego__themes') }} as children
    inner join ancestry on children.parent_theme_id = ancestry.theme_id
    -- Only a repeated id could lead in a circle, and the test of the key reports that.
    where ancestry.depth < 20
)

select
    themes.theme_id,
    themes.theme_name,
    coalesce(parents.theme_id, themes.theme_id) as parent_theme_id,
    coalesce(parents.theme_name, themes.theme_name) as parent_theme_name,
    ancestry.root_theme_id,
    roots.theme_name as root_theme_name,
    ancestry.depth
from {{ ref('stg_lego__themes') }} as themes
left join ancestry on themes.theme_id = ancestry.theme_id
left join {{ ref('stg_lego__themes') }} as parents on themes.parent_theme_id = parents.theme_id
left join {{ ref('stg_lego__themes') }} as roots on ancestry.root_theme_id = roots.theme_id
order by themes.theme_id
