{# The latest row of a fit's table, as a subquery. #}
{% macro latest_fit(fit) -%}
    (select * from {{ fit }} where fit_id = (select max(fit_id) from {{ fit }}))
{%- endmacro %}


{# The vocabulary that a fit froze, as a subquery with `term, idf`. #}
{% macro fit_vocabulary(fit) -%}
    (select unnest(terms) as term, unnest(idf) as idf from {{ sortyard.latest_fit(fit) }})
{%- endmacro %}


{# The relation as it stands in the database, or none before it is built. `--empty` does not apply. #}
{% macro _existing(relation) -%}
    {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier) if execute else none) }}
{%- endmacro %}


{# The value of a query that gives one JSON value, or none if it gives no row. #}
{% macro _read_json(query) -%}
    {#- Not `run_query`, whose guessing of the result's types takes longer than most of these queries. -#}
    {% set rows = adapter.add_query(query, auto_begin=false)[1].fetchall() if execute else [] %}
    {{ return(fromjson(rows[0][0]) if rows and rows[0][0] else none) }}
{%- endmacro %}


{# A dict that lasts for one run. `graph` is the one object that all nodes share. #}
{% macro _shared(name) -%}
    {{ return(graph.setdefault('sortyard_' ~ name ~ invocation_id, {})) }}
{%- endmacro %}


{# For a query of what is built before the node that asks, and so stays as it is for the run. #}
{% macro _read_once(query) -%}
    {% set known = sortyard._shared('answers') %}
    {% if query not in known %}{% do known.update({query: sortyard._read_json(query)}) %}{% endif %}
    {{ return(known[query]) }}
{%- endmacro %}


{# Pairs of a name and a type, for a relation that is built before the node that asks. #}
{% macro _typed_columns(relation) -%}
    {{ return(sortyard._read_once(sortyard._columns_query(relation))) }}
{%- endmacro %}


{% macro _columns_query(relation) -%}
    select to_json(list([column_name, column_type])) from (describe from {{ relation }})
{%- endmacro %}


{% macro _fit_settings(fit) -%}
    {% set table = sortyard._existing(fit) %}
    {{ return((sortyard._read_once('select settings from ' ~ table ~ ' order by fit_id desc limit 1') if table else none) or {}) }}
{%- endmacro %}


{% macro _pick(values, names) -%}
    {% set picked = {} %}
    {% for name in names if name in values %}{% do picked.update({name: values[name]}) %}{% endfor %}
    {{ return(picked) }}
{%- endmacro %}


{# The names that users gave to a fit's topics or clusters, as a subquery with `id, name`. #}
{# A leading apostrophe only keeps a spreadsheet from reading a name as a formula. #}
{% macro _given_names(fit) -%}
    {%- set names = sortyard._names_table() -%}
    {%- if names -%}
        (
            select cast(id as integer) as id, regexp_replace(cast(name as varchar), '^''([=+@-])', '\1') as name
            from {{ names }}
            where lower(trim(cast(model as varchar))) = {{ sortyard.literal(sortyard._declared(fit).get('model_name')) }}
        )
    {%- else -%}
        (select 0 as id, '' as name where false)
    {%- endif -%}
{%- endmacro %}


{% macro _names_table() -%}
    {{ return(sortyard._existing({'database': target.database, 'schema': 'raw', 'identifier': 'sortyard_names'})) }}
{%- endmacro %}


{# A column of fits that a later release added. The table has it only once its own node has run. #}
{% macro _later_column(fit, name, type) -%}
    {% set table = sortyard._existing(fit) if fit and fit is not string else none %}
    {% set has_it = table and name in sortyard._typed_columns(table) | map('first') %}
    {{ return(name if has_it else 'cast(null as ' ~ type ~ ')') }}
{%- endmacro %}
