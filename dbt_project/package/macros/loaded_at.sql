{# For a source's `loaded_at_query`: when `sortyard` last found the table's file changed. #}
{% macro loaded_at(source) -%}
    select max(loaded_at) from raw.sortyard_sources where table_name = {{ sortyard.literal(source.identifier) }}
{%- endmacro %}
