{{ sortyard.selection(ref('lego_cluster_sweep')) }}
