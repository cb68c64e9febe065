{{ sortyard.cluster_assignments(
    ref('penguin_cluster_input'), ref('penguin_cluster_fit'), key='penguin_id'
) }}
