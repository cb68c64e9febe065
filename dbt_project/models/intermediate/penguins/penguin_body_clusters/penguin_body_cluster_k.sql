{{ sortyard.recommended_k(ref('penguin_body_cluster_sweep')) }}
