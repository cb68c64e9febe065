with topics as (
    {{ sortyard.topic_assignments(ref('lego_topic_mixtures'), ref('lego_topics'), key='set_id') }}
)

select
    topics.set_id,
    sets.set_name,
    topics.topic_id,
    topics.topic_name,
    topics.topic_share,
    clusters.cluster_id,
    clusters.cluster_name,
    topics.status
from topics
left join {{ ref('lego_cluster_assignments') }} as clusters using (set_id)
left join {{ ref('stg_lego__sets') }} as sets using (set_id)
order by topics.set_id
