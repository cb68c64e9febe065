with partitions as (
    select
        'lda' as method,
        (select count(*) from {{ ref('lego_topics') }}) as k,
        set_id,
        topic_id as group_id
    from {{ ref('lego_set_assignments') }}
    union all
    select
        'kmeans' as method,
        (select count(*) from {{ ref('lego_clusters') }}) as k,
        set_id,
        cluster_id as group_id
    from {{ ref('lego_set_assignments') }}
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
from ({{ sortyard.agreement('with_themes', 'group_id', 'theme_id', ['method', 'k', 'theme_level']) }})
order by all
