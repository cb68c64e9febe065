{{ sortyard.selection(ref('penguin_cluster_sweep')) }}
