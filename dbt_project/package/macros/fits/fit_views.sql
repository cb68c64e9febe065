{#
    Views over every fit in the project. They are made after the run, since no model could `ref`
    fits that users add, or leave out those of a study that has no data.
#}
{% macro create_fit_views() -%}
    {%- set fits = sortyard._tagged_tables('sortyard_fit') -%}
    {%- set drifts = sortyard._tagged_tables('sortyard_drift') -%}
    {%- if fits %}
        create schema if not exists {{ sortyard.identifier(target.schema) }};
        {{ sortyard._union_view(
            'sortyard_fits', fits,
            'One row per fit ever made, with its reason, settings, data fingerprint and scores.',
            "fit_id, fitted_at, reason, settings, fingerprint, row_count, duration_seconds,
            (select cast(json_group_object(score.split || '_' || score.metric, score.value) as varchar) from unnest(scores) as found (score)) as scores"
        ) }}
        {{ sortyard._union_view(
            'sortyard_scores', fits,
            'One row per fit, split and metric, as measured when the fit was made.',
            'fit_id, unnest(scores, recursive := true)'
        ) }}
        {{ sortyard._union_view(
            'sortyard_lineage', fits,
            'One row per fit and topic or cluster id: continued, new or retired, with its similarity to the nearest match.',
            'fit_id, unnest(lineage, recursive := true)'
        ) }}
        {{ sortyard._store_scoring_queries(fits) }}
    {%- endif %}
    {%- if fits and drifts %}
        {{ sortyard._union_view(
            'sortyard_drift', drifts,
            'One row per model and measure of how far its input has moved since its fit.',
            'metric, value, refit_above, training_value, new_value, new_row_count'
        ) }}
    {%- endif %}
{%- endmacro %}


{% macro _tagged_tables(tag) -%}
    {% set tables = [] %}
    {% for node in (graph.nodes.values() if execute else []) if node.resource_type == 'model' and tag in node.tags %}
        {% set table = adapter.get_relation(node.database, node.schema, node.alias) %}
        {% if table %}{% do tables.append(table) %}{% endif %}
    {% endfor %}
    {{ return(tables | sort(attribute='identifier')) }}
{%- endmacro %}


{# Without the database's name, so that the view works in a renamed or attached file. #}
{% macro _union_view(name, tables, description, columns) -%}
    {%- set view = sortyard.identifier(target.schema) ~ '.' ~ name -%}
    create or replace view {{ view }} as
    {%- for table in tables %}
        select {{ sortyard.literal(sortyard._model_name(table.identifier)) }} as model_name, {{ columns }}
        from {{ table.include(database=false) }}
        {{ 'union all' if not loop.last }}
    {%- endfor %};
    comment on view {{ view }} is {{ sortyard.literal(description) }};
{%- endmacro %}
