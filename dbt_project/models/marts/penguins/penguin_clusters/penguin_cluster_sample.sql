{{ sortyard.cluster_sample(
    ref('penguin_cluster_fit'), ref('penguin_assignments'), key='penguin_id'
) }}
