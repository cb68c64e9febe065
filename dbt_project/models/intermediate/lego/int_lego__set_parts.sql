{{ sortyard.check_choice('vars', 'lego_corpus', var('lego_corpus'), ['default', 'published']) }}
{% set is_published = var('lego_corpus') == 'published' %}

with inventories as (
    select
        inventory_id,
        set_id
    from {{ ref('stg_lego__inventories') }}
    where set_id in (select sets.set_id from {{ ref('stg_lego__sets') }} as sets)
    {% if not is_published %}
        qualify inventory_version = max(inventory_version) over (partition by set_id)
    {% endif %}
),

colors as (
    select
        color_id,
        {% if is_published %}
            -- Colors that look alike are one term, which takes the lowest of their ids.
            min(color_id) over (partition by color_hex, is_transparent) as term_color_id
        {% else %}
            color_id as term_color_id
        {% endif %}
    from {{ ref('stg_lego__colors') }}
    {% if not is_published %}
        -- Unknown and No Color are not colors.
        where color_id not in (-1, 9999)
    {% endif %}
)

select
    inventories.set_id,
    parts.part_id,
    colors.term_color_id as color_id,
    cast(sum(parts.piece_count) as integer) as piece_count
from {{ ref('stg_lego__inventory_parts') }} as parts
inner join inventories using (inventory_id)
inner join colors using (color_id)
where parts.piece_count <> 0{{ ' and not parts.is_spare' if not is_published }}
group by all
