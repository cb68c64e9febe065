{{ sortyard.cluster_outcomes(
    ref('penguin_body_cluster_input'),
    ref('penguin_body_cluster_assignments'),
    key='penguin_id',
    **sortyard.outcome_settings(ref('penguin_body_cluster_settings'))
) }}
