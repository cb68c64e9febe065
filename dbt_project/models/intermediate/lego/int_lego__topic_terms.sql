{{ sortyard.check_choice('vars', 'lego_term', var('lego_term'), ['color', 'color_part']) }}
{% set stop_colors = sortyard.literal(tojson(var('lego_stop_colors'))) %}

with terms as (
    select
        set_id,
        {% if var('lego_term') == 'color' %}
            cast(color_id as varchar) as term,
        {% else %}
            color_id || ':' || part_id as term,
        {% endif %}
        sum(piece_count) as term_count
    from {{ ref('int_lego__set_parts') }}
    where not list_contains(cast({{ stop_colors }} as integer[]), color_id)
    group by all
)

-- A set without pieces stays, and gets the status `empty`.
select
    sets.set_id as document_id,
    terms.term,
    terms.term_count
from {{ ref('stg_lego__sets') }} as sets
left join terms using (set_id)
