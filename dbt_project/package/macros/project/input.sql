{# A declaration's columns, under the names that the steps read. #}
{% macro _input(relation, id, text=none, term=none, count=none, features=none, outcome=none,
                labels=none, label_format=none, separator=none, split=none, input='text') -%}
    {%- set quote = sortyard.identifier -%}
    {%- set types = sortyard._column_types(relation, id + (text or []) + (features or []) + (labels or []) + [term, count, outcome, split] | select | list) -%}
    select
        {{ sortyard._key(id) }} as {{ 'row_id' if features else 'document_id' }},
        {%- if features %}
        {#- Every column comes along, for `augment_clusters`. #}
        columns(lambda name: lower(name) <> 'row_id')
        {%- elif term %}
        {{ quote(term) }} as term,
        {{ quote(count) if count else 1 }} as term_count
        {%- elif text | length == 1 %}
        {{ quote(text[0]) }} as text
        {%- else %}
        {{ 'list_concat(' if input == 'tokens' else "concat_ws(' ', " }}
        {%- for name in text %}{{ quote(name) }}{{ ', ' if not loop.last }}{% endfor %}) as text
        {%- endif %}
        {%- if labels %},
        {%- set lists = [] %}
        {%- for name in labels %}
        {%- set type = types.get(name | lower, '') %}
        {%- set by_type = 'list' if type.endswith(']') else 'json' if type.startswith(('MAP', 'STRUCT', 'JSON')) else 'text' %}
        {%- do lists.append(
            sortyard._flagged_label(name) if label_format == 'flags'
            else sortyard.parse_labels(quote(name), label_format or by_type, separator)
        ) %}
        {%- endfor %}
        {%- if lists | length == 1 %}
        {{ lists[0] }} as labels,
        {%- else %}
        if(coalesce({{ lists | join(', ') }}) is null, null, flatten([{{ lists | join(', ') }}])) as labels,
        {%- endif %}
        {{ quote(split) if split else 'cast(null as varchar)' }} as split
        {%- endif %}
    from {{ relation }}
{%- endmacro %}


{# A subquery with `document_id, title`: what to call each document, if the declaration says. #}
{% macro _titles(relation, id, title=[]) -%}
    {%- do sortyard._column_types(relation, title) if title -%}
    (
        select {{ sortyard._key(id) }} as document_id, min(nullif(concat_ws(', '{% for name in title %}, {{ sortyard.identifier(name) }}{% else %}, ''{% endfor %}), '')) as title
        from {{ relation }}
        {{ 'where false' if not title }}
        group by 1
    )
{%- endmacro %}


{% macro _key(id) -%}
    {{ sortyard.identifier(id[0]) if id | length == 1 else sortyard.composite_key(id) }}
{%- endmacro %}


{# By name in lower case. A source that lacks one of `needed` stops the build with its own message. #}
{% macro _column_types(relation, needed) -%}
    {% set types = {} %}
    {% if execute and flags.WHICH in ['run', 'build', 'retry'] and not relation.is_cte %}
        {% set columns = sortyard._typed_columns(relation.render()) %}
        {% for column in columns %}{% do types.update({column[0] | lower: column[1]}) %}{% endfor %}
        {% for name in needed if name | lower not in types %}
            {{ exceptions.raise_compiler_error(
                sortyard._declared(this).place ~ ': ' ~ relation.identifier ~ ' has no column `' ~ name
                ~ '`. It has: ' ~ columns | map(attribute=0) | join(', ') ~ '.'
            ) }}
        {% endfor %}
    {% endif %}
    {{ return(types) }}
{%- endmacro %}
