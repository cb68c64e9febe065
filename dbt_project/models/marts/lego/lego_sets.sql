with contents as (
    select
        document_id as set_id,
        count(*) as color_count,
        cast(sum(term_count) as integer) as piece_count
    from {{ ref('int_lego__document_terms') }}
    group by document_id
)

select
    sets.set_id,
    sets.set_name,
    sets.release_year,
    sets.theme_id,
    themes.theme_name,
    themes.parent_theme_id,
    themes.parent_theme_name,
    themes.root_theme_id,
    themes.root_theme_name,
    sets.listed_piece_count,
    coalesce(contents.piece_count, 0) as piece_count,
    coalesce(contents.color_count, 0) as color_count
from {{ ref('stg_lego__sets') }} as sets
left join {{ ref('lego_themes') }} as themes using (theme_id)
left join contents using (set_id)
order by sets.set_id
