{#
    A table that is kept for as long as its code and its parents' rows stay the same. So its code
    must read neither the clock nor a file. One with a hook of the user's, which may, is always built.
#}
{% materialization kept, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {% set target_relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks) }}

    {% set origin, code = sortyard._origin(model), sortyard._code_digest() %}
    {% set may_keep = not (should_full_refresh() or sortyard._has_own_hook()) %}
    {% set last = sortyard._last_build(model) if existing and existing.is_table and may_keep else {} %}
    {% set recipe = sortyard._document_recipe(code) %}
    {% set is_same = last.origin == origin and last.code == code %}
    {% set is_sound = (is_same or (recipe and last.recipe == recipe)) and last.content == sortyard._read_content(this.render()) %}

    {% if is_same and is_sound %}
        {% do sortyard._shared('contents').update({model.unique_id: last.content}) %}
        {% do sortyard._offer_rows() if recipe %}
        {% call noop_statement('main', 'KEPT') %}{% endcall %}
        {{ return({'relations': [target_relation]}) }}
    {% endif %}

    {% set changed_count = sortyard._find_changed_documents(is_sound) if recipe else none %}
    {% set is_patch = changed_count is not none %}
    {% set twin_query = sortyard._shared('twins').get(sortyard._twin_key()) if recipe else none %}
    {% set staged = make_intermediate_relation(target_relation) %}
    {% if load_cached_relation(staged) %}{% do adapter.drop_relation(staged) %}{% endif %}
    {#- A Python model writes through a connection of its own, so the transaction begins after it. -#}
    {% call statement('main', language=model.language, auto_begin=model.language == 'sql') -%}
        {{ create_table_as(false, staged, sortyard._on_changed_documents(compiled_code) if is_patch else twin_query or compiled_code, model.language) }}
    {%- endcall %}

    {% if existing and not existing.is_table %}{% do adapter.drop_relation(existing) %}{% endif %}
    {% call statement('swap') %}
        {% if is_patch %}
            {{ sortyard._patch_documents(staged) }}
        {% else %}
            drop table if exists {{ target_relation.render() }};
            alter table {{ staged.render() }} rename to {{ sortyard.identifier(this.identifier) }};
        {% endif %}
        {{ sortyard._record_documents(is_patch) if recipe }}
    {% endcall %}
    {% do create_indexes(target_relation) if not is_patch %}
    {{ run_hooks(post_hooks) }}

    {% set columns = sortyard._read_json(sortyard._columns_query(this.render())) %}
    {% set content = sortyard._read_content(this.render(), columns) %}
    {% call statement('record') %}
        {{ sortyard._comments(target_relation, columns) }}
        {{ sortyard._record_build(model, origin, code, recipe, content) }}
    {% endcall %}
    {% do adapter.commit() %}
    {% do sortyard._shared('contents').update({model.unique_id: content}) %}
    {% do sortyard._offer_rows() if recipe %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% if is_patch %}{% call noop_statement('main', 'PATCHED ' ~ changed_count) %}{{ compiled_code }}{% endcall %}{% endif %}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}


{% macro _has_own_hook() -%}
    {% for hook in pre_hooks + post_hooks if not hook.sql.startswith('{{ sortyard._') %}{{ return(true) }}{% endfor %}
    {{ return(false) }}
{%- endmacro %}


{# All that decides a table, apart from its parents. #}
{% macro _code_digest() -%}
    {% set parts = [compiled_code, model.description, model.columns, model.config] %}
    {% if model.language == 'python' %}
        {% do parts.append(env_var('SORTYARD_REFIT', '')) %}
    {% elif '"sortyard_names"' in compiled_code %}
        {% do parts.append(sortyard._read_once('select to_json(list(given order by given)) from ' ~ sortyard._names_table() ~ ' as given')) %}
    {% endif %}
    {{ return(local_md5(tojson(parts, sort_keys=true))) }}
{%- endmacro %}


{# What `persist_docs` does, without its two slow searches of the catalog. #}
{% macro _comments(relation, columns) -%}
    {%- if config.persist_relation_docs() and model.description %}
    comment on table {{ relation.render() }} is {{ sortyard.literal(model.description) }};
    {%- endif %}
    {%- set present = columns | map('first') | map('lower') | list %}
    {%- for name, column in model.columns.items() if config.persist_column_docs() and name | lower in present %}
    comment on column {{ relation.render() }}.{{ sortyard.identifier(name) }} is {{ sortyard.literal(column.description) }};
    {%- endfor %}
{%- endmacro %}
