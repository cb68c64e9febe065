{#
    A digest of the rows that a node has in the database, in any order, or none if it has no table.
    dbt runs a node after its parents, so each is read once in a run.
#}
{% macro _content(node) -%}
    {% set known = sortyard._shared('contents') %}
    {% if node.unique_id not in known %}
        {% if node.config.materialized == 'ephemeral' %}
            {#- Its SQL may read the clock or a file. -#}
            {{ return(invocation_id) }}
        {% elif node.resource_type == 'source' or sortyard._built_relation(node) %}
            {% do known.update({node.unique_id: sortyard._read_content(node.relation_name, sortyard._typed_columns(node.relation_name))}) %}
        {% endif %}
    {% endif %}
    {{ return(known.get(node.unique_id)) }}
{%- endmacro %}


{% macro _read_content(relation, columns=none) -%}
    {% set columns = columns or sortyard._read_json(sortyard._columns_query(relation)) %}
    {{ return(local_md5(tojson(columns) ~ sortyard._read_json(
        "select to_json(concat(count(*), ' ', sum(" ~ sortyard._row_hash(columns) ~ '))) from ' ~ relation
    ))) }}
{%- endmacro %}


{#
    DuckDB gives an empty list and a null the same hash, so a list's length goes in too. The second
    hash keeps a sum from staying the same when two rows swap a value.
#}
{% macro _row_hash(columns) -%}
    hash(hash({% for name, type in columns -%}
        {{ sortyard.identifier(name) }}{{ ', len(' ~ sortyard.identifier(name) ~ ')' if type.endswith(']') }}{{ ', ' if not loop.last }}
    {%- endfor %}))
{%- endmacro %}


{% macro _built_relation(node) -%}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)) }}
{%- endmacro %}


{% macro _parents(node) -%}
    {% set parents = [] %}
    {% for id in node.depends_on.nodes | sort %}{% do parents.append(graph.nodes.get(id) or graph.sources[id]) %}{% endfor %}
    {{ return(parents) }}
{%- endmacro %}


{% macro _node(name) -%}
    {{ return(graph.nodes['model.' ~ project_name ~ '.' ~ name]) }}
{%- endmacro %}
