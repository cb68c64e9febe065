{{ sortyard.cluster_assignments(
    ref('penguin_body_cluster_input'), ref('penguin_body_cluster_fit'), key='penguin_id'
) }}
