{# The latest sweep as a subquery. It has no row if the sweep was left out of every run so far. #}
{% macro _latest_sweep(sweep) -%}
    {%- if sweep and sortyard._existing(sweep) -%}
        {{ sortyard.latest_fit(sweep) }}
    {%- else -%}
        (
            select
                cast(null as integer) as recommended_k,
                cast(null as struct(k integer, fold integer, metric varchar, value double)[]) as selection,
                cast(null as varchar[]) as sample_keys,
                cast(null as struct(k integer, groups integer[], shares float[])[]) as partitions,
                cast(null as struct(k integer, topic_id integer, term varchar, probability double)[]) as top_terms
            where false
        )
    {%- endif -%}
{%- endmacro %}


{# A row per k, fold and metric. #}
{% macro selection(sweep) -%}
    select k, fold, metric, value, k = recommended_k as is_recommended, rule
    from (select unnest(selection, recursive := true), recommended_k, {{ sortyard._later_column(sweep, 'rule', 'varchar') }} as rule from {{ sortyard._latest_sweep(sweep) }})
    order by k, metric, fold
{%- endmacro %}


{% macro _own_k(fit) -%}
    (select len(ids) from {{ sortyard.latest_fit(fit) }})
{%- endmacro %}


{#
    Each row's group at every k: `k, key, group_id, share`. `own` has the last three at the model's
    own k, and stands in for the sweep's fit there, so that ids are those of the other tables.
#}
{% macro _groups_by_k(sweep, fit, own) -%}
    with own as ({{ own }})

    select cast({{ sortyard._own_k(fit) }} as integer) as k, key, group_id, share
    from own
    where group_id is not null
    union all
    select swept.k, own.key, swept.group_id, swept.share
    from (
        select part.k, unnest(sample_keys) as key_text, unnest(part.groups) as group_id, unnest(part.shares) as share
        from (select unnest(partitions) as part, sample_keys from {{ sortyard._latest_sweep(sweep) }})
    ) as swept
    inner join own on swept.key_text = {{ sortyard._key_text('own.key') }}
    where swept.k <> {{ sortyard._own_k(fit) }}
{%- endmacro %}


{# A row per k and document: `k, document_id, topic_id, topic_share`. #}
{% macro topics_by_k(sweep, fit, mixtures) -%}
    {%- set own -%}
        select document_id as key, topic_id as group_id, topic_share as share from ({{ sortyard._main_topics(mixtures) }})
    {%- endset -%}
    select k, key as document_id, group_id as topic_id, share as topic_share
    from ({{ sortyard._groups_by_k(sweep, fit, own) }})
{%- endmacro %}


{# A row per k and row of `assignments`, with its `cluster_id`. #}
{% macro clusters_by_k(sweep, fit, assignments, key='row_id') -%}
    {%- set own -%}
        select {{ sortyard.identifier(key) }} as key, cluster_id as group_id, 1 as share from {{ assignments }}
    {%- endset -%}
    select k, key as {{ sortyard.identifier(key) }}, group_id as cluster_id
    from ({{ sortyard._groups_by_k(sweep, fit, own) }})
{%- endmacro %}
