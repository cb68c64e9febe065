{# A row per iteration of the fit, cluster and feature. #}
{% macro cluster_steps(fit) -%}
    {%- set steps -%}
        (
            select
                cast(generate_subscripts(steps, 1) - 1 as integer) as iteration,
                unnest(steps).centroids as centroids,
                unnest(steps).sse as within_sse,
                unnest(steps).x as xs,
                unnest(steps).y as ys
            from {{ sortyard.latest_fit(fit) }}
        )
    {%- endset -%}
    select iteration, cluster_id, cluster_name, feature, value, within_sse, xs[position] as x, ys[position] as y
    from ({{ sortyard._centroid_values(fit, steps) }})
    order by iteration, cluster_id, feature_position
{%- endmacro %}


{# The rows that the fit sampled, with their silhouettes and their places in a plane. #}
{% macro cluster_sample(fit, assignments, key='row_id') -%}
    {%- set name = sortyard.identifier(key) -%}
    select {{ name }}, cluster_id, cluster_name, silhouette, x, y, x_name, y_name
    from (
        select
            unnest(sample_keys) as key_text,
            unnest(sample_silhouettes) as silhouette,
            unnest(sample_x) as x,
            unnest(sample_y) as y,
            axis_names[1] as x_name,
            axis_names[2] as y_name
        from {{ sortyard.latest_fit(fit) }}
    )
    inner join {{ assignments }} on key_text = {{ sortyard._key_text(name) }}
    where cluster_id is not null
    order by {{ name }}
{%- endmacro %}


{% macro _cluster_sample_steps(fit, sample, key) -%}
    {%- set name = sortyard.identifier(key) -%}
    select {{ name }}, cast(iteration - 1 as integer) as iteration, ids[place + 1] as cluster_id
    from (
        select ids, iteration, unnest(sample_keys) as key_text, unnest(places) as place
        from (
            select ids, sample_keys, unnest(steps) as places, generate_subscripts(steps, 1) as iteration
            from (select ids, sample_keys, {{ sortyard._later_column(fit, 'sample_steps', 'integer[][]') }} as steps from {{ sortyard.latest_fit(fit) }})
        )
    )
    inner join (select {{ name }} from {{ sample }}) on key_text = {{ sortyard._key_text(name) }}
    order by 1, 2
{%- endmacro %}


{# A cross-table of the clusters and the column `outcome`, which may be none. #}
{% macro cluster_outcomes(table, assignments, outcome=none, key='row_id') -%}
    select cluster_id, cluster_name, outcome, count(*) as row_count
    from ({{ sortyard._with_outcomes(table, assignments, outcome, key) }})
    group by all
    order by all
{%- endmacro %}


{# The fit's own scores, and how well its clusters agree with the column `outcome`. #}
{% macro cluster_scores(fit, table, assignments, outcome=none, key='row_id') -%}
    select metric, value
    from (select unnest(scores, recursive := true) from {{ sortyard.latest_fit(fit) }})
    union all
    select metric, value
    from ({{ sortyard.agreement('(' ~ sortyard._with_outcomes(table, assignments, outcome, key) ~ ')', 'cluster_id', 'outcome') }})
{%- endmacro %}


{% macro _with_outcomes(table, assignments, outcome, key) -%}
    select assigned.cluster_id, assigned.cluster_name, given.outcome
    from (select * from {{ assignments }}) as assigned
    inner join (
        select row_id, cast({{ sortyard.identifier(outcome | trim) if outcome else 'null' }} as varchar) as outcome
        from {{ table }}
    ) as given on assigned.{{ sortyard.identifier(key) }} = given.row_id
    where {{ 'assigned.cluster_id is not null' if outcome else 'false' }}
{%- endmacro %}
