select
    penguin_id as row_id,
    * exclude (penguin_id)
from {{ ref('stg_penguins__penguins') }}
