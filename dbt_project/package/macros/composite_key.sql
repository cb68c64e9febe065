{#
    An expression: several columns as one readable key, such as `PAL0708|N1A1`. Bars in the values
    are escaped, so different rows never share a key. It is null if any of the columns is.
#}
{% macro composite_key(columns) -%}
    {%- for name in columns -%}
        replace(replace(cast({{ sortyard.identifier(name) }} as varchar), '\', '\\'), '|', '\|')
        {{- " || '|' || " if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
