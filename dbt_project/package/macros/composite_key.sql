{#
    An expression: several columns as one readable key, such as `PAL0708|N1A1`. Bars in the values
    are escaped, so different rows never share a key. It is null if any of the columns is.
#}
{% macro composite_key(columns) -%}
    {%- for name in columns -%}
        replace(replace({{ sortyard._key_text(sortyard.identifier(name)) }}, '\', '\\'), '|', '\|')
        {{- " || '|' || " if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# A key as text. That of a moment in time would otherwise change with the time zone. #}
{% macro _key_text(key) -%}
    case
        when typeof({{ key }}) = 'TIMESTAMP WITH TIME ZONE'
            then cast(timezone('UTC', try_cast(cast({{ key }} as varchar) as timestamptz)) as varchar) || '+00'
        else cast({{ key }} as varchar)
    end
{%- endmacro %}
