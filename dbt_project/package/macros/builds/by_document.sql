{#
    In some tables, a document's rows depend on no other document. Such a node names its input in
    `meta.sortyard.by_document`, and runs on the new and edited documents alone.

    Its recipe is a digest of all but the input's rows. It is empty for any other node.
#}
{% macro _document_recipe(code) -%}
    {% set input, recipes = sortyard._document_input(model), sortyard._shared('recipes') %}
    {% do recipes.update({model.unique_id: ''}) %}
    {% if not input or flags.EMPTY or sortyard._has_own_hook() %}{{ return('') }}{% endif %}
    {% set parts = [code, sortyard._project().installed, sortyard._typed_columns(input.relation_name)] %}
    {% for parent in sortyard._parents(model) if parent.unique_id != input.unique_id %}
        {% if sortyard._document_input(parent) == input %}
            {% do parts.append(recipes.get(parent.unique_id, sortyard._last_build(parent).get('recipe')) or sortyard._content(parent)) %}
        {% elif parent.name == sortyard._declared(this).nodes.fit %}
            {#- A fit forgets the keys and words of deleted rows, which changes no other row's result. -#}
            {% do parts.append(sortyard._read_json('select to_json(max((fit_id, fitted_at))) from ' ~ parent.relation_name)) %}
        {% else %}
            {% do parts.append(sortyard._content(parent)) %}
        {% endif %}
    {% endfor %}
    {% do recipes.update({model.unique_id: local_md5(tojson(parts))}) %}
    {{ return(recipes[model.unique_id]) }}
{%- endmacro %}


{% macro _document_input(node) -%}
    {% set name = node.config.meta.get('sortyard', {}).get('by_document') if node.config.materialized == 'kept' %}
    {{ return(sortyard._node(name) if name and sortyard._node(name).relation_name else none) }}
{%- endmacro %}


{# How many documents are new or edited, or none if the table is to be built whole. #}
{% macro _find_changed_documents(may_patch) -%}
    {% set input = sortyard._document_input(model).relation_name %}
    {% set counts = sortyard._read_json(
        'create or replace temp table sortyard_documents as '
        ~ 'select *, document_hash in (select document_hash from sortyard_meta.built_documents where relation = ' ~ sortyard._build_key(model) ~ ') as is_built '
        ~ 'from (select document_id, hash(sum(' ~ sortyard._row_hash(sortyard._typed_columns(input)) ~ ')) as document_hash from ' ~ input ~ ' group by 1); '
        ~ 'create or replace temp table sortyard_changed as select document_id from sortyard_documents where not is_built; '
        ~ 'select to_json([count(*) filter (not is_built), count(*) filter (is_built), count(*) - count(document_id)]) from sortyard_documents'
    ) %}
    {#- A patch would lose the rows without a key, which the fit must see in order to refuse them. -#}
    {{ return(counts[0] if may_patch and counts[0] < counts[1] and not counts[2] else none) }}
{%- endmacro %}


{# The node's code, in which each parent that has rows by document shows only the changed ones. #}
{% macro _on_changed_documents(code) -%}
    {% set input, result = sortyard._document_input(model), namespace(code=code) %}
    {% for parent in sortyard._parents(model) if input in (parent, sortyard._document_input(parent)) %}
        {% set names = [parent.relation_name, '(from ' ~ parent.relation_name ~ ' semi join sortyard_changed using (document_id))'] %}
        {% if model.language == 'python' %}{% set names = [tojson(names[0]), tojson(names[1])] %}{% endif %}
        {% set result.code = result.code.replace(*names) %}
    {% endfor %}
    {{ return(result.code) }}
{%- endmacro %}


{% macro _patch_documents(staged) -%}
    delete from {{ this.render() }} as old
    where not exists (from sortyard_documents as now where is_built and now.document_id = old.document_id);
    insert into {{ this.render() }} from {{ staged.render() }} semi join sortyard_changed using (document_id);
    drop table {{ staged.render() }};
{%- endmacro %}


{% macro _record_documents(is_patch) -%}
    delete from sortyard_meta.built_documents
    where relation = {{ sortyard._build_key(model) }}
    {%- if is_patch %} and document_hash not in (select document_hash from sortyard_documents){% endif %};
    insert into sortyard_meta.built_documents
    select {{ sortyard._build_key(model) }}, document_hash from sortyard_documents{{ ' where not is_built' if is_patch }};
    drop table sortyard_documents;
    drop table sortyard_changed;
{%- endmacro %}


{# Two models that read the same text in the same way have the same counts, so the later one copies them. #}
{% macro _offer_rows() -%}
    {% if model.language == 'sql' %}
        {% do sortyard._shared('twins').update({sortyard._twin_key(): 'from ' ~ this.render()}) %}
    {% endif %}
{%- endmacro %}


{% macro _twin_key() -%}
    {% set input = sortyard._document_input(model) %}
    {{ return(local_md5(compiled_code.replace(input.relation_name, sortyard._content(input)))) }}
{%- endmacro %}
