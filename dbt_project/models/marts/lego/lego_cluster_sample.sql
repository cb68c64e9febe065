{{ sortyard.cluster_sample(ref('lego_cluster_fit'), ref('lego_cluster_assignments'), 'set_id') }}
