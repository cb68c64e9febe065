{{ sortyard.term_cluster_assignments(
    ref('lego_cluster_input'), ref('lego_cluster_counts'), ref('lego_cluster_fit'), key='set_id'
) }}
