{{ sortyard.document_terms(ref('lego_cluster_input'), input='baskets') }}
