select
    sets.set_id as document_id,
    terms.term,
    terms.term_count
from {{ ref('stg_lego__sets') }} as sets
left join {{ ref('int_lego__document_terms') }} as terms on sets.set_id = terms.document_id
