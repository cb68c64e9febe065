{{ sortyard.predict_cluster(ref('penguin_cluster_fit')) }}
