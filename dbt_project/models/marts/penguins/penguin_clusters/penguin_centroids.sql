{{ sortyard.centroids(ref('penguin_cluster_fit')) }}
