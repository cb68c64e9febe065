select
    cast(inventory_id as integer) as inventory_id,
    -- Stays text: part numbers have leading zeros and letters.
    part_num as part_id,
    cast(color_id as integer) as color_id,
    quantity as piece_count,
    is_spare
from {{ source('lego', 'inventory_parts') }}
