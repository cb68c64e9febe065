select
    cast(id as integer) as part_category_id,
    name as part_category_name
from {{ source('lego', 'part_categories') }}
