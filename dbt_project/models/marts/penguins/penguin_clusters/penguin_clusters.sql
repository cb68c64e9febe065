{{ sortyard.clusters(
    ref('penguin_cluster_fit'), ref('penguin_assignments')
) }}
