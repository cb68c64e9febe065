{{ sortyard.cluster_steps(ref('penguin_body_cluster_fit')) }}
