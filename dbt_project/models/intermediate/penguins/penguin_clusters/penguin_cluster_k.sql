{{ sortyard.recommended_k(ref('penguin_cluster_sweep')) }}
