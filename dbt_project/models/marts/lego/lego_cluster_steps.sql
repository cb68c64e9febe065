select distinct
    iteration,
    cluster_id,
    cluster_name,
    within_sse,
    x,
    y
from ({{ sortyard.cluster_steps(ref('lego_cluster_fit')) }})
order by iteration, cluster_id
