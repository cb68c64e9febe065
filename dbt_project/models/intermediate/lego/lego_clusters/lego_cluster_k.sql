{{ sortyard.recommended_k(ref('lego_cluster_sweep') if var('lego_clusters').get('k') == 'auto') }}
