{{ sortyard.clusters(
    ref('penguin_body_cluster_fit'), ref('penguin_body_cluster_assignments')
) }}
