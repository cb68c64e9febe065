{#
    Views over every fit in the project. They are made after the run, since no model could `ref`
    fits that users add, or leave out those of a study that has no data.
#}
{% macro create_fit_views() -%}
    {%- set project = sortyard._project() -%}
    {%- if project -%}
        {%- set fits, checks = [], [] -%}
        {%- for declared in project.models -%}
            {%- set node = sortyard._node(declared.nodes.fit) -%}
            {%- for found, name in [(fits, node.alias), (checks, node.alias ~ '_checks')] -%}
                {#- dbt's list of relations lacks a table that a Python model made on the side. -#}
                {%- set table = api.Relation.create(node.database, node.schema, name) -%}
                {%- if adapter.get_columns_in_relation(table) %}{% do found.append((declared, table)) %}{% endif -%}
            {%- endfor -%}
        {%- endfor %}
        create schema if not exists {{ sortyard.identifier(target.schema) }};
        {{ sortyard._register_models(project.models) }}
        {{ sortyard._store_scoring_queries(fits) }}
        {%- for name, view in project.views.items() %}
        {{ sortyard._union_view(name, view, checks if view.of == 'checks' else fits) }}
        {%- endfor %}
    {%- endif %}
{%- endmacro %}


{# For `dbt run-operation`, which runs no hooks. #}
{% macro _replace_fit_views() -%}
    {% do run_query(sortyard.create_fit_views()) %}
{%- endmacro %}


{# Without the database's name, so that the view works in a renamed or attached file. #}
{% macro _union_view(name, view, tables) -%}
    {%- set relation = sortyard.identifier(target.schema) ~ '.' ~ name -%}
    drop view if exists {{ relation }};
    {%- if tables %}
    create view {{ relation }} as
    {%- for declared, table in tables %}
        select {{ view.columns | join(', ') }} from (
            select {{ sortyard.literal(declared.model_name) }} as model_name, '{{ declared.kind }}' as kind, {{ view.select }}
            from {{ table.include(database=false) }}
        )
        {{ 'union all' if not loop.last }}
    {%- endfor %};
    comment on view {{ relation }} is {{ sortyard.literal(view.description) }};
    {%- for column, description in view.columns.items() %}
    comment on column {{ relation }}.{{ column }} is {{ sortyard.literal(description) }};
    {%- endfor %}
    {%- endif %}
{%- endmacro %}
