{#
    Refuses a file of a newer format, tells the Python models which package this is, and applies
    the user's limits on threads and memory.
#}
{% macro open_warehouse() -%}
    {%- set format_version = 1 -%}
    {%- set package_version = '0.1.0' -%}
    {%- if sortyard._existing({'database': target.database, 'schema': 'sortyard_meta', 'identifier': 'state'}) -%}
        {%- set found = sortyard._read_json("select value from sortyard_meta.state where key = 'format_version'") -%}
        {%- if found and found > format_version -%}
            {{ exceptions.raise_compiler_error(
                'This warehouse has format ' ~ found ~ ', and this Sortyard reads up to format '
                ~ format_version ~ '. Upgrade Sortyard.'
            ) }}
        {%- endif -%}
    {%- endif -%}
    create schema if not exists sortyard_meta;
    create table if not exists sortyard_meta.state (key varchar primary key, value varchar);
    insert or replace into sortyard_meta.state
    values ('format_version', '{{ format_version }}'), ('package_version', '{{ package_version }}');
    {%- if env_var('SORTYARD_THREADS', '') %}
    set global threads = {{ sortyard.literal(env_var('SORTYARD_THREADS')) }};
    {%- endif %}
    {%- if env_var('SORTYARD_MEMORY', '') %}
    set global memory_limit = {{ sortyard.literal(env_var('SORTYARD_MEMORY')) }};
    {%- elif project_name == 'sortyard' %}
    {#- DuckDB's own default, most of the machine, would leave no room for the fits. #}
    set global memory_limit = greatest(1000, 250 * current_setting('threads')) || 'MB';
    {%- endif %}
{%- endmacro %}
