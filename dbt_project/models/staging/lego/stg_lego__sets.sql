select
    set_num as set_id,
    name as set_name,
    year as release_year,
    cast(theme_id as integer) as theme_id,
    num_parts as listed_piece_count
from {{ source('lego', 'sets') }}
