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
    {% set rows = run_query(query).rows %}
    {{ return(fromjson(rows[0][0]) if rows and rows[0][0] else none) }}
{%- endmacro %}


{# A settings model's values by name. Empty while dbt parses, and before the model is built. #}
{% macro settings(relation) -%}
    {% set table = sortyard._existing(relation) %}
    {{ return((sortyard._read_json('select settings from ' ~ table) if table else none) or {}) }}
{%- endmacro %}


{% macro _fit_settings(fit) -%}
    {% set table = sortyard._existing(fit) %}
    {{ return((sortyard._read_json('select settings from ' ~ table ~ ' order by fit_id desc limit 1') if table else none) or {}) }}
{%- endmacro %}


{% macro _pick(values, names) -%}
    {% set picked = {} %}
    {% for name in names if name in values %}{% do picked.update({name: values[name]}) %}{% endfor %}
    {{ return(picked) }}
{%- endmacro %}


{# The arguments of `document_terms`, from a settings model. #}
{% macro term_settings(relation) -%}
    {{ return(sortyard._pick(sortyard.settings(relation), ['input', 'phrases'])) }}
{%- endmacro %}


{# The arguments of `vocabulary`, from a settings model. #}
{% macro vocabulary_settings(relation) -%}
    {% set values = sortyard.settings(relation) %}
    {% set picked = sortyard._pick(values, ['min_df', 'max_df', 'max_features', 'stop_words', 'keep_numbers', 'phrases']) %}
    {% if values.get('language') %}
        {% do picked.update({
            'stop_lists': '(select unnest(stop_words, recursive := true) from ' ~ relation ~ ')',
            'detect_languages': values.language == 'auto',
        }) %}
    {% endif %}
    {{ return(picked) }}
{%- endmacro %}


{# `ticket_topic_fit` is the model `ticket_topics`. #}
{% macro _model_name(node_name) -%}
    {{ return(modules.re.sub('_(fit|drift)$', '', node_name) ~ 's') }}
{%- endmacro %}


{# The names that users gave to a fit's topics or clusters, as a subquery with `id, name`. #}
{% macro _given_names(fit) -%}
    {%- set names = sortyard._existing({'database': target.database, 'schema': 'raw', 'identifier': 'sortyard_names'}) -%}
    {%- if names -%}
        (
            select cast(id as integer) as id, cast(name as varchar) as name
            from {{ names }}
            where lower(trim(cast(model as varchar))) = {{ sortyard.literal(sortyard._model_name(fit.identifier) | lower) }}
        )
    {%- else -%}
        (select 0 as id, '' as name where false)
    {%- endif -%}
{%- endmacro %}
