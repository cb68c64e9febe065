{#
    A selection can build a fit without the steps below it, which would then hold other rows or
    settings than the fit records. So each step is stamped, in its comment, with a digest of its SQL
    and of the input's rows, and the fitting and scoring nodes check the stamps before they run.
#}
{% macro _stamp_step() -%}
    {%- if execute -%}
        {%- set declared = sortyard._declared(this) -%}
        {%- set below = declared.recipes | list -%}
        {%- set stamp = sortyard._current_stamp(declared, this.identifier) -%}
        {%- set is_sound = not sortyard._stale_step(declared, below[:below.index(this.identifier)]) -%}
        comment on {{ model.config.materialized }} {{ this }} is '{{ stamp if is_sound }}'
    {%- endif -%}
{%- endmacro %}


{% macro _require_current_steps() -%}
    {% set declared = sortyard._declared(this) %}
    {% set stale = sortyard._stale_step(declared, declared.recipes | list) if declared else none %}
    {% if stale %}
        {{ exceptions.raise_compiler_error(
            stale ~ ' is older than its rows or settings. Build it too: --select '
            ~ declared.nodes.input ~ '+'
        ) }}
    {% endif %}
{%- endmacro %}


{# A step that this run builds is current if those below it are, whatever its input does meanwhile. #}
{% macro _stale_step(declared, names) -%}
    {% for name in names %}
        {% set node = sortyard._node(name) %}
        {% if node.unique_id not in selected_resources %}
            {% set query %}
                select to_json(table_comment) from information_schema.tables
                where (table_catalog, table_schema, table_name) = ({{ sortyard.literal(node.database) }}, {{ sortyard.literal(node.schema) }}, {{ sortyard.literal(node.alias) }})
            {% endset %}
            {% set stamp = sortyard._read_json(query) %}
            {% if not stamp or stamp != sortyard._current_stamp(declared, name) %}{{ return(name) }}{% endif %}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{%- endmacro %}


{# A view always shows the present rows, so its stamp is that of its SQL alone. #}
{% macro _current_stamp(declared, name) -%}
    {% if sortyard._node(name).config.materialized == 'view' %}{{ return(declared.recipes[name]) }}{% endif %}
    {% set input = sortyard._node(declared.nodes.input).relation_name %}
    {{ return(declared.recipes[name] ~ sortyard._read_json(
        "select to_json(concat(' ', sum(hash(*columns(*))))) from " ~ input
    )) }}
{%- endmacro %}


{% macro _node(name) -%}
    {{ return(graph.nodes['model.' ~ project_name ~ '.' ~ name]) }}
{%- endmacro %}
