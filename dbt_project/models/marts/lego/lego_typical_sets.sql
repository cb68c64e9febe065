with typical as (
    {{ sortyard.typical_documents(
        ref('lego_topic_mixtures'), ref('lego_topic_input'), 'baskets', 'set_id', with_copies=true
    ) }}
)

select
    typical.topic_id,
    typical.document_rank as set_rank,
    typical.set_id,
    sets.set_name,
    sets.release_year,
    typical.topic_share
from typical
inner join {{ ref('lego_sets') }} as sets using (set_id)
order by typical.topic_id, set_rank
