{# Refuses a file of a newer format, and applies the limits on threads and memory. #}
{% macro open_warehouse() -%}
    {%- set project = sortyard._project() -%}
    {%- if project -%}
    {%- if sortyard._meta_table('state') -%}
        {%- set found = sortyard._read_json("select value from sortyard_meta.state where key = 'format_version'") -%}
        {%- if found and found > project.format_version -%}
            {{ exceptions.raise_compiler_error(
                'This warehouse has format ' ~ found ~ ', and this Sortyard reads up to format '
                ~ project.format_version ~ '. Upgrade Sortyard.'
            ) }}
        {%- endif -%}
    {%- endif -%}
    create schema if not exists sortyard_meta;
    create table if not exists sortyard_meta.state (key varchar primary key, value varchar);
    insert or replace into sortyard_meta.state values ('format_version', '{{ project.format_version }}');
    {{ sortyard._create_build_records() }}
    {{ sortyard._store_text_queries() if project.reads_text }}
    {%- for name, value in project.limits.items() %}
    set global {{ name }} = {{ sortyard.literal(value) }};
    {%- endfor %}
    {%- endif %}
{%- endmacro %}


{% macro _meta_table(name) -%}
    {{ return(sortyard._existing({'database': target.database, 'schema': 'sortyard_meta', 'identifier': name})) }}
{%- endmacro %}
