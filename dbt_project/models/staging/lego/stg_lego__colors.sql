select
    cast(id as integer) as color_id,
    name as color_name,
    '#' || upper(rgb) as color_hex,
    is_trans as is_transparent
from {{ source('lego', 'colors') }}
