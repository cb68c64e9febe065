{{ sortyard.cluster_sample(
    ref('penguin_body_cluster_fit'), ref('penguin_body_cluster_assignments'), key='penguin_id'
) }}
