with weights as (
    {{ sortyard.tf_idf(ref('int_lego__document_terms')) }}
)

select
    weights.document_id as set_id,
    sets.set_name,
    weights.term as color_id,
    colors.color_name,
    weights.term_count as piece_count,
    weights.tf,
    weights.idf,
    weights.tf_idf
from weights
left join {{ ref('stg_lego__sets') }} as sets on weights.document_id = sets.set_id
left join {{ ref('stg_lego__colors') }} as colors on weights.term = colors.color_id
order by set_id, color_id
