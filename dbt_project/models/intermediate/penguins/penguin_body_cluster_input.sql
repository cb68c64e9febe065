select
    penguin_id as row_id,
    species,
    bill_length_mm,
    bill_depth_mm,
    flipper_length_mm,
    body_mass_g
from {{ ref('stg_penguins__penguins') }}
