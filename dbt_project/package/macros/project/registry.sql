{#
    Records in the warehouse which models it holds and which tables are theirs or marts, so that
    nothing has to be guessed from a name. A model that is no longer declared stays until it is
    removed, since its fits cannot be made again.
#}
{% macro _register_models(models) -%}
    {%- set quote = sortyard.literal -%}
    {%- set here = 'target_schema = ' ~ quote(target.schema) -%}
    {%- set nodes, owners = {}, {} -%}
    {%- for node in graph.nodes.values() if node.resource_type == 'model' and node.relation_name and node.database == target.database -%}
        {%- do nodes.update({node.name: node}) -%}
    {%- endfor %}
    {{ sortyard._drop_leftovers(models, nodes) }}
    create table if not exists sortyard_meta.models (
        target_schema varchar, model_name varchar, name varchar, kind varchar, settings varchar,
        primary key (target_schema, model_name)
    );
    create table if not exists sortyard_meta.origins (
        target_schema varchar, model_name varchar, source varchar, key_name varchar, loaded_tables varchar[],
        primary key (target_schema, model_name)
    );
    create table if not exists sortyard_meta.nodes (
        target_schema varchar, model_name varchar, role varchar, table_schema varchar, table_name varchar,
        is_mart boolean, is_macro boolean
    );
    {%- for declared in models %}
    {%- for role, name in declared.nodes.items() if role in declared.generated %}{% do owners.update({name: [declared.model_name, role]}) %}{% endfor %}
    insert or replace into sortyard_meta.models values (
        {%- for value in [target.schema, declared.model_name, declared.name, declared.kind, tojson(declared.settings)] %}
        {{ quote(value) }}{{ ',' if not loop.last }}
        {%- endfor %}
    );
    insert or replace into sortyard_meta.origins values (
        {%- for value in [target.schema, declared.model_name, declared.source, declared.key_name] %}{{ quote(value) }}, {% endfor %}
        {{ sortyard._list(sortyard._sources_below(sortyard._node(declared.nodes.input)) | unique | list, 'varchar') }}
    );
    delete from sortyard_meta.nodes where {{ here }} and model_name = {{ quote(declared.model_name) }};
    {%- endfor %}
    delete from sortyard_meta.nodes where {{ here }} and model_name is null;
    {#- What `--empty` has left without rows, until a later run builds it. #}
    create table if not exists sortyard_meta.emptied (target_schema varchar, table_name varchar);
    {%- set built = results | default([]) | selectattr('status', 'eq', 'success') | map(attribute='node.name') | list %}
    delete from sortyard_meta.emptied
    where {{ here }} and (table_name in {{ sortyard._list(built, 'varchar') }} or table_name not in {{ sortyard._list(nodes, 'varchar') }});
    {%- if flags.EMPTY %}
    {%- set tables = nodes.values() | selectattr('name', 'in', built) | selectattr('config.materialized', 'in', ['table', 'kept', 'view']) %}
    insert into sortyard_meta.emptied
    select {{ quote(target.schema) }}, unnest({{ sortyard._list(tables | map(attribute='name') | list, 'varchar') }});
    {%- endif %}
    {%- for name, node in nodes.items() %}
    {{ 'insert into sortyard_meta.nodes values' if loop.first }} (
        {{ quote(target.schema) }},
        {% for value in owners.get(name, [none, none]) %}{{ quote(value) if value else 'null' }}, {% endfor %}
        {{ quote(node.schema) }}, {{ quote(node.alias) }},
        {{ sortyard._is_mart(node) }}, {{ node.config.materialized == 'stored_macro' }}
    ){{ ';' if loop.last else ',' }}
    {%- endfor %}
    {{ sortyard._create_build_records() }}
    {{ sortyard._forget_builds_of_lost_nodes() }}
{%- endmacro %}


{# The tables of the dbt sources that a node rests on. `seen` keeps a shared parent from being walked twice. #}
{% macro _sources_below(node, seen=none) -%}
    {% set tables, seen = [], seen or [node.unique_id] %}
    {% for parent in node.depends_on.get('nodes', []) if parent not in seen %}
        {% do seen.append(parent) %}
        {% if parent in graph.sources %}
            {% do tables.append(graph.sources[parent].identifier) %}
        {% elif parent in graph.nodes %}
            {% do tables.extend(sortyard._sources_below(graph.nodes[parent], seen)) %}
        {% endif %}
    {% endfor %}
    {{ return(tables) }}
{%- endmacro %}


{# By its declared schema, folder and name, since a project may put every model in one schema. #}
{% macro _is_mart(node) -%}
    {% set places = [node.config.schema or ''] + node.fqn[1:-1] %}
    {{ return(not (
        modules.re.search('(staging|intermediate)( |$)', places | join(' '))
        or ('sortyard' not in node.tags and node.name.startswith(('stg_', 'int_')))
    )) }}
{%- endmacro %}


{# Drops what a declaration used to generate, such as the sweep of a model whose k is now fixed. #}
{% macro _drop_leftovers(models, nodes) -%}
    {%- set query -%}
        select to_json(list([model_name, table_schema, table_name, if(is_macro, 'macro', '')])) from sortyard_meta.nodes
        where target_schema = {{ sortyard.literal(target.schema) }} and model_name is not null and role <> 'fit'
    {%- endset -%}
    {%- set known = (sortyard._read_json(query) if sortyard._meta_table('nodes') else none) or [] -%}
    {%- for declared in models -%}
        {%- set tables = known | selectattr(0, 'eq', declared.model_name) | list -%}
        {#- Format 1 kept no record, and had these steps beside each fit. -#}
        {%- for step in ['settings', 'k', 'drift', 'sweep'] if not known -%}
            {%- do tables.append(['', nodes[declared.nodes.fit].schema, declared.nodes.fit[:-3] ~ step, '']) -%}
        {%- endfor -%}
        {%- for _, schema, name, is_macro in tables if nodes.get(name, {}).get('schema') != schema -%}
            {%- set table = adapter.get_relation(target.database, schema, name) -%}
            {%- if table or is_macro %}
            drop {{ is_macro or table.type }} if exists {{ sortyard.identifier(schema) }}.{{ sortyard.identifier(name) }};
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
{%- endmacro %}
