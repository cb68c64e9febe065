{# A row per cluster and feature, from its present members. Above 100,000 rows, from a sample of that size. #}
{% macro _cluster_profiles(table, fit, assignments, key) -%}
    {%- set features = (sortyard._read_clusters(fit) or {}).get('features') or [{'feature': '', 'category': none}] -%}
    with members as materialized (
        select
            sortyard_id as cluster_id,
            sortyard_name as cluster_name,
            {%- for feature in features %}
            {{ sortyard._value(feature) if feature.column_name else 'cast(null as double)' }} as sortyard_{{ loop.index }}{{ ',' if not loop.last }}
            {%- endfor %}
        from (select {{ sortyard.identifier(key) }} as row_id, cluster_id as sortyard_id, cluster_name as sortyard_name from {{ assignments }} where cluster_id is not null)
        inner join (
            select row_id
            {%- for name in features | selectattr('column_name') | map(attribute='column_name') | unique(case_sensitive=true) %}, {{ sortyard.identifier(name) }}{% endfor %}
            from {{ table }}
            where hash(row_id) / pow(2, 64) <= 100000 / (select greatest(count(*), 1) from {{ assignments }})
        ) using (row_id)
    ),

    summaries as (
        select
            cluster_id,
            cluster_name,
            unnest([
                {%- for feature in features %}
                {
                    'place': {{ loop.index }},
                    'feature': {{ sortyard.literal(feature.feature) }},
                    'quartiles': {{ 'quantile_cont(sortyard_' ~ loop.index ~ ', [0.25, 0.5, 0.75])' if feature.category is none else 'cast(null as double[])' }},
                    'share': {{ 'cast(null as double)' if feature.category is none else 'avg(sortyard_' ~ loop.index ~ ')' }}
                }{{ ',' if not loop.last }}
                {%- endfor %}
            ], max_depth := 2)
        from members
        group by grouping sets ((cluster_id, cluster_name), ())
    )

    select
        own.cluster_id,
        own.cluster_name,
        own.feature,
        own.quartiles[2] as median,
        own.quartiles[1] as lower_quartile,
        own.quartiles[3] as upper_quartile,
        overall.quartiles[2] as overall_median,
        overall.quartiles[1] as overall_lower_quartile,
        overall.quartiles[3] as overall_upper_quartile,
        own.share,
        overall.share as overall_share
    from summaries as own
    inner join summaries as overall on own.place = overall.place and overall.cluster_id is null
    where own.cluster_id is not null
    order by own.cluster_id, own.place
{%- endmacro %}


{#
    How many rows went from each cluster to each other. `last_name` is the step above this one, which
    still has the assignments of the build before. If no row has moved, come or gone, the table stays as it is.
#}
{% macro _cluster_movements(assignments, fit, last_name, key) -%}
    {%- set node = sortyard._node(last_name) if execute -%}
    {%- set last = adapter.get_relation(node.database, node.schema, node.alias) if execute -%}
    {%- set own = sortyard._existing(this) -%}
    with moves as (
        select was.cluster_id as from_cluster_id, now.cluster_id as to_cluster_id, count(*) as row_count
        from (
            select {{ sortyard._key_text(sortyard.identifier(key)) }} as key_text, cluster_id from {{ assignments }} where cluster_id is not null
        ) as now
        full join {{ last or "(select '' as key_text, 0 as cluster_id where false)" }} as was using (key_text)
        group by all
    ),

    standing as (
        {%- if own and flags.EMPTY %}
        select from_cluster_id, to_cluster_id, row_count from {{ own }}
        {%- elif own %}
        with moved as (select * from moves where from_cluster_id is distinct from to_cluster_id)
        select * from moves where exists (from moved)
        union all
        select from_cluster_id, to_cluster_id, row_count from {{ own }} where not exists (from moved)
        {%- else %}
        select * from moves
        {%- endif %}
    )

    select
        {%- for side in ['from', 'to'] %}
        {{ side }}_cluster_id,
        coalesce({{ side }}_given.name, 'Cluster_' || {{ side }}_cluster_id) as {{ side }}_cluster_name,
        {%- endfor %}
        row_count
    from standing
    {%- for side in ['from', 'to'] %}
    left join {{ sortyard._given_names(fit) }} as {{ side }}_given on {{ side }}_cluster_id = {{ side }}_given.id
    {%- endfor %}
    order by from_cluster_id, to_cluster_id
{%- endmacro %}


{% macro _last_clusters(assignments, key) -%}
    {%- if flags.EMPTY and sortyard._existing(this) -%}
        select * from {{ this }}
    {%- else -%}
        select {{ sortyard._key_text(sortyard.identifier(key)) }} as key_text, cluster_id from {{ assignments }} where cluster_id is not null
    {%- endif -%}
{%- endmacro %}
