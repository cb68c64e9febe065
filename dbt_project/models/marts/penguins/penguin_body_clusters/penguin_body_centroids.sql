{{ sortyard.centroids(ref('penguin_body_cluster_fit')) }}
