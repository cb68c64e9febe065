with clusters as (
    {{ sortyard.clusters(ref('lego_cluster_fit'), ref('lego_cluster_assignments')) }}
)

select
    cluster_id,
    cluster_name,
    member_count,
    within_sse
from clusters
