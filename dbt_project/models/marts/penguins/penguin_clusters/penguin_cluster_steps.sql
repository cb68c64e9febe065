{{ sortyard.cluster_steps(ref('penguin_cluster_fit')) }}
