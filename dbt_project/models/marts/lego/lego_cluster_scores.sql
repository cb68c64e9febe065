with partitions as (
    select
        'lda' as method,
        k,
        document_id as set_id,
        topic_id as group_id
    from ({{ sortyard.topics_by_k(
        ref('lego_topic_sweep'), ref('lego_topic_fit'), ref('lego_topic_mixtures')
    ) }})
    union all
    select
        'kmeans' as method,
        k,
        set_id,
        cluster_id as group_id
    from ({{ sortyard.clusters_by_k(
        ref('lego_cluster_sweep'), ref('lego_cluster_fit'), ref('lego_cluster_assignments'), 'set_id'
    ) }})
),

with_themes as (
    select
        partitions.method,
        partitions.k,
        partitions.group_id,
        unnest(['parent', 'root']) as theme_level,
        unnest([sets.parent_theme_id, sets.root_theme_id]) as theme_id
    from partitions
    inner join {{ ref('lego_sets') }} as sets using (set_id)
)

select
    method,
    k,
    theme_level,
    metric,
    value
from ({{ sortyard.agreement(
    'with_themes', 'group_id', 'theme_id', by=['method', 'k', 'theme_level']
) }})
order by all
