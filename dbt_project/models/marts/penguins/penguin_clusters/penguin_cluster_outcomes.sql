{{ sortyard.cluster_outcomes(
    ref('penguin_cluster_input'),
    ref('penguin_assignments'),
    key='penguin_id',
    **sortyard.outcome_settings(ref('penguin_cluster_settings'))
) }}
