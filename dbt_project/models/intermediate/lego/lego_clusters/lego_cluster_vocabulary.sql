{{ sortyard.vocabulary(
    ref('lego_cluster_counts'),
    variant='tidytext',
    **sortyard.vocabulary_settings(ref('lego_cluster_settings'))
) }}
