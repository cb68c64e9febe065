select
    set_id as document_id,
    color_id as term,
    cast(sum(piece_count) as integer) as term_count
from {{ ref('int_lego__set_parts') }}
group by all
