select
    part_num as part_id,
    name as part_name,
    cast(part_cat_id as integer) as part_category_id
from {{ source('lego', 'parts') }}
