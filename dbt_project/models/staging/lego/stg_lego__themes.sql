select
    cast(id as integer) as theme_id,
    name as theme_name,
    cast(parent_id as integer) as parent_theme_id
from {{ source('lego', 'themes') }}
