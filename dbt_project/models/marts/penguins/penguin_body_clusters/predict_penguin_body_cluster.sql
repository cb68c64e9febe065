{{ sortyard.predict_cluster(ref('penguin_body_cluster_fit')) }}
