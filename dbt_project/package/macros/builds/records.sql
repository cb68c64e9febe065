{#
    `builds` says of each table what it was made from, and what came out. It is written in the
    table's own transaction, and is believed only while the table still has that content.
#}
{% macro _create_build_records() -%}
    create table if not exists sortyard_meta.builds (
        relation varchar, origin varchar, code varchar, recipe varchar, content varchar
    );
    create table if not exists sortyard_meta.built_documents (relation varchar, document_hash ubigint);
{%- endmacro %}


{% macro _build_key(node) -%}
    {{ sortyard.literal(node.schema ~ '.' ~ node.alias) }}
{%- endmacro %}


{# As it was when this run began. #}
{% macro _last_build(node) -%}
    {% set builds = sortyard._read_once('select json_group_object(relation, builds) from sortyard_meta.builds') or {} %}
    {{ return(builds.get(node.schema ~ '.' ~ node.alias, {})) }}
{%- endmacro %}


{% macro _record_build(node, origin, code='', recipe='', content='') -%}
    delete from sortyard_meta.builds where relation = {{ sortyard._build_key(node) }};
    insert into sortyard_meta.builds values (
        {{ sortyard._build_key(node) }}, '{{ origin if not flags.EMPTY }}', '{{ code }}', '{{ recipe }}', '{{ content }}'
    );
{%- endmacro %}


{# For a step that is a view, or that the user has given another materialization. #}
{% macro _record_step() -%}
    {{ sortyard._record_build(model, sortyard._origin(model)) if execute and model.config.materialized != 'kept' }}
{%- endmacro %}


{% macro _forget_builds_of_lost_nodes() -%}
    delete from sortyard_meta.builds
    where relation not in (select table_schema || '.' || table_name from sortyard_meta.nodes);
    delete from sortyard_meta.built_documents where relation not in (select relation from sortyard_meta.builds);
{%- endmacro %}


{# A digest of a node's code as it is written, of the installed Sortyard and of its parents' rows. #}
{% macro _origin(node) -%}
    {% set parts = [node.checksum.checksum, sortyard._project().installed] %}
    {#- A view always shows the present rows, so only its SQL can be old. -#}
    {% for parent in sortyard._parents(node) if node.config.materialized != 'view' %}
        {% do parts.append(sortyard._content(parent)) %}
    {% endfor %}
    {{ return(local_md5(tojson(parts))) }}
{%- endmacro %}


{#
    A selection can build a fit without the steps below it, which would then hold other rows or
    settings than the fit records. A step that this run builds is current if those below it are.
#}
{% macro _require_current_steps() -%}
    {% set declared = sortyard._declared(this) %}
    {% for name in declared.get('steps_below_fit', []) %}
        {% set step = sortyard._node(name) %}
        {% if step.unique_id not in selected_resources and (
            not sortyard._built_relation(step) or sortyard._last_build(step).get('origin') != sortyard._origin(step)
        ) %}
            {{ exceptions.raise_compiler_error(
                name ~ ' is older than its rows or settings. Build it too: --select ' ~ declared.nodes.input ~ '+'
            ) }}
        {% endif %}
    {% endfor %}
{%- endmacro %}
