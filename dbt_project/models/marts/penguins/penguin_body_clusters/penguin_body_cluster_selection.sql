{{ sortyard.selection(ref('penguin_body_cluster_sweep')) }}
