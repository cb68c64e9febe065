{#
    A model that is a DuckDB macro. Its SQL comes from `sortyard.stored_macro`. dbt-duckdb's
    `table_function` makes no scalar macros, and fixes its parameters before the fit exists.

    Clients as old as DuckDB 1.4 call these macros. Their bodies use `case`, since DuckDB 2.0
    stores `if` as a function that those clients lack.
#}
{% materialization stored_macro, adapter='duckdb' %}
    {% call statement('main') %}
        {{ sql }};
        comment on macro {{ 'table' if '/* table macro */' in sql }} {{ this }}
        is {{ sortyard.literal(model.description) }};
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': []}) }}
{% endmaterialization %}


{% macro stored_macro(parameters, body, is_table=true) -%}
    create or replace macro {{ this }} (
        {%- for name in parameters %}{{ sortyard.identifier(name) }}{{ ', ' if not loop.last }}{% endfor -%}
    ) as {{ '/* table macro */ table' if is_table }} (
        {{ body }}
    )
{%- endmacro %}


{# A relation as a stored macro must name it: without the file's name, and whatever `--empty` says. #}
{% macro portable(relation) -%}
    {{ return(relation.include(database=false).render()) }}
{%- endmacro %}


{# The terms of a stored macro's parameter, read as the fit's documents were. A basket is a list. #}
{% macro _given_counts(fit, parameter) -%}
    {%- set settings = sortyard._fit_settings(fit) -%}
    {{ sortyard.document_terms(
        "(select 'given' as document_id)", 'text' if settings.get('input', 'text') == 'text' else 'tokens', settings.get('phrases'),
        slices=1, text=sortyard.identifier(parameter), wording=sortyard.wording(fit)
    ) }}
{%- endmacro %}
