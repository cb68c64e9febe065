select
    cast(id as integer) as inventory_id,
    version as inventory_version,
    -- Also holds minifigures, as fig-000001, which are not sets.
    set_num as set_id
from {{ source('lego', 'inventories') }}
