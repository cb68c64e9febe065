{# A row per input row, with its cluster or the reason why it has none. #}
{% macro cluster_assignments(table, fit, key='row_id') -%}
    {%- set model = sortyard._read_clusters(fit) -%}
    {%- set features -%}
        (
            select row_id
            {%- for name in (model.features if model else []) | map(attribute='column_name') | unique(case_sensitive=true) -%}
                , {{ sortyard.identifier(name) }}
            {%- endfor %}
            from {{ table }}
        )
    {%- endset -%}
    select
        row_id as {{ sortyard.identifier(key) }},
        cluster_id,
        cluster_name,
        cluster_distance as distance,
        cluster_is_outlier as is_outlier,
        cluster_status as status
    from ({{ sortyard._augment(features, model) }})
    order by row_id
{%- endmacro %}


{# The same for documents, as TF-IDF rows of unit length under the fit's own idf. #}
{% macro term_cluster_assignments(documents, counts, fit, key='document_id') -%}
    {%- set table = sortyard._existing(fit) -%}
    {%- set squared_lengths = sortyard._read_json(
        'select to_json(list_transform(centroids, lambda c: list_dot_product(c, c))) from ' ~ sortyard.latest_fit(table)
    ) if table else none -%}
    with weights as (
        {{ sortyard.fit_tf_idf(counts, fit) }}
    ),

    centroids as (
        select feature as term, list(scaled_value order by position) as scaled_values
        from ({{ sortyard._centroid_values(fit) }})
        group by term
    ),

    {# One sum per cluster keeps a group per document, where a join would make k of them.
        Rounded, so that the order in which threads add up cannot decide between two clusters. -#}
    distances as (
        select
            document_id,
            [
                {%- for length in squared_lengths or [] %}
                round(sqrt(greatest(
                    sum(tf_idf * (tf_idf - 2 * scaled_values[{{ loop.index }}]))
                    + cast('{{ length }}' as double), 0
                )), 10){{ ',' if not loop.last }}
                {%- else %}
                sum(tf_idf)
                {%- endfor %}
            ] as distances
        from weights inner join centroids using (term)
        group by document_id
    ),

    nearest as (
        select document_id, {{ sortyard._nearest('distances', 'true') }} as position, list_min(distances) as distance
        from distances
    )

    select
        document_id as {{ sortyard.identifier(key) }},
        cluster_id,
        cluster_name,
        distance,
        distance > outlier_distance as is_outlier,
        case
            when cluster_id is not null then 'ok'
            when document_id in (select document_id from {{ counts }}) then 'no_known_terms'
            else 'empty'
        end as status
    from (select distinct document_id from {{ documents }})
    left join nearest using (document_id)
    left join ({{ sortyard._cluster_names(fit) }}) using (position)
    order by document_id
{%- endmacro %}


{# A row per cluster, with the size and the sum of squared distances of its present members. #}
{% macro clusters(fit, assignments) -%}
    with members as (
        select cluster_id, count(*) as member_count, sum(pow(distance, 2)) as within_sse
        from {{ assignments }}
        group by cluster_id
    ),

    traits as (
        select
            cluster_id,
            string_agg(
                if(standard_difference > 0, 'high ', 'low ') || feature, ', ' order by feature_rank
            ) as distinguishing_features
        from ({{ sortyard.centroids(fit) }})
        where feature_rank <= 3 and (feature_rank = 1 or abs(standard_difference) >= 0.5)
        group by cluster_id
    )

    select
        cluster_id,
        cluster_name,
        coalesce(member_count, 0) as member_count,
        coalesce(within_sse, 0) as within_sse,
        distinguishing_features,
        coalesce(description, distinguishing_features) || if(
            row_number() over (partition by coalesce(description, distinguishing_features) order by cluster_id) > 1, ' (' || cluster_id || ')', ''
        ) as description
    from ({{ sortyard._cluster_names(fit) }})
    inner join (
        select unnest(ids) as cluster_id, unnest({{ sortyard._later_column(fit, 'descriptions', 'varchar[]') }}) as description
        from {{ sortyard.latest_fit(fit) }}
    ) using (cluster_id)
    left join members using (cluster_id)
    left join traits using (cluster_id)
    order by cluster_id
{%- endmacro %}


{# A row per cluster and feature, in the feature's own units. #}
{% macro centroids(fit) -%}
    select
        cluster_id,
        cluster_name,
        feature,
        value,
        if(variance > 1e-20, (scaled_value - mean) / sqrt(variance), 0) as standard_difference,
        cast(row_number() over (partition by cluster_id order by abs(standard_difference) desc, feature) as integer)
            as feature_rank
    from ({{ sortyard._centroid_values(fit) }})
    order by cluster_id, feature_position
{%- endmacro %}


{% macro _cluster_names(fit) -%}
    select cluster_id, coalesce(given.name, 'Cluster_' || cluster_id) as cluster_name, position, outlier_distance
    from (
        select
            unnest(ids) as cluster_id,
            generate_subscripts(ids, 1) as position,
            unnest(outlier_distances) as outlier_distance
        from {{ sortyard.latest_fit(fit) }}
    )
    left join {{ sortyard._given_names(fit) }} as given on cluster_id = given.id
{%- endmacro %}


{# `centroid_lists` has `centroids`, a list per cluster, and any columns to keep beside them. #}
{% macro _centroid_values(fit, centroid_lists=none) -%}
    select
        * exclude (outlier_distance, center, scale, log_unit),
        case
            when log_unit is null then scaled_value * scale + center
            else sign(scaled_value * scale + center) * (exp(abs(scaled_value * scale + center)) - 1) * log_unit
        end as value
    from (
        select * exclude (centroid), unnest(centroid) as scaled_value, generate_subscripts(centroid, 1) as feature_position
        from (
            select * exclude (centroids), unnest(centroids) as centroid, generate_subscripts(centroids, 1) as position
            from {{ centroid_lists or '(select centroids from ' ~ sortyard.latest_fit(fit) ~ ')' }}
        )
    )
    inner join (
        select
            unnest(features, recursive := true),
            unnest({{ sortyard._later_column(fit, 'log_units', 'double[]') }}) as log_unit,
            unnest(point_means) as mean,
            unnest(point_variances) as variance,
            generate_subscripts(features, 1) as feature_position
        from {{ sortyard.latest_fit(fit) }}
    ) using (feature_position)
    inner join ({{ sortyard._cluster_names(fit) }}) using (position)
{%- endmacro %}
