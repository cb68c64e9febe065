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
    {% set last = sortyard._last_build(model) if existing and existing.is_table and sortyard._may_keep() else {} %}
    {% set recipe = sortyard._document_recipe(code) %}
    {% set is_same = last.origin == origin and last.code == code %}
    {% set is_sound = (is_same or (recipe and last.recipe == recipe)) and last.content == sortyard._read_content(this.render()) %}

    {% if is_same and is_sound %}
        {% do sortyard._known_contents().update({model.unique_id: last.content}) %}
        {% call noop_statement('main', 'KEPT') %}{% endcall %}
        {{ return({'relations': [target_relation]}) }}
    {% endif %}

    {% set changed_count = sortyard._find_changed_documents(is_sound) if recipe else none %}
    {% set is_patch = changed_count is not none %}
    {% set staged = make_intermediate_relation(target_relation) %}
    {% if load_cached_relation(staged) %}{% do adapter.drop_relation(staged) %}{% endif %}
    {#- A Python model writes through a connection of its own, so the transaction begins after it. -#}
    {% call statement('main', language=model.language, auto_begin=model.language == 'sql') -%}
        {{ create_table_as(false, staged, sortyard._on_changed_documents(compiled_code) if is_patch else compiled_code, model.language) }}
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
    {% if not is_patch %}
        {% do create_indexes(target_relation) %}
        {% do persist_docs(target_relation, model) %}
    {% endif %}
    {{ run_hooks(post_hooks) }}

    {% set content = sortyard._read_content(this.render()) %}
    {% call statement('record') %}{{ sortyard._record_build(model, origin, code, recipe, content) }}{% endcall %}
    {% do adapter.commit() %}
    {% do sortyard._known_contents().update({model.unique_id: content}) %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {% if is_patch %}{% call noop_statement('main', 'PATCHED ' ~ changed_count) %}{{ compiled_code }}{% endcall %}{% endif %}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}


{% macro _may_keep() -%}
    {% for hook in pre_hooks + post_hooks if not hook.sql.startswith('{{ sortyard._') %}{{ return(false) }}{% endfor %}
    {{ return(not should_full_refresh()) }}
{%- endmacro %}


{# All that decides a table, apart from its parents. #}
{% macro _code_digest() -%}
    {% set parts = [compiled_code, model.description, model.columns, model.config] %}
    {% if model.language == 'python' %}
        {% do parts.append(env_var('SORTYARD_REFIT', '')) %}
    {% elif '"sortyard_names"' in compiled_code %}
        {% do parts.append(sortyard._read_content(sortyard._names_table().render())) %}
    {% endif %}
    {{ return(local_md5(tojson(parts, sort_keys=true))) }}
{%- endmacro %}
