{# Users' text goes into SQL only through these two. #}

{% macro literal(text) -%}
    {{ return("'" ~ (text | string | replace("'", "''")) ~ "'") }}
{%- endmacro %}


{% macro identifier(name) -%}
    {{ return('"' ~ (name | replace('"', '""')) ~ '"') }}
{%- endmacro %}


{% macro check_choice(macro_name, argument, value, choices) -%}
    {% if value not in choices %}
        {{ exceptions.raise_compiler_error(
            "sortyard." ~ macro_name ~ ": " ~ argument ~ " must be one of "
            ~ choices | join(", ") ~ ", not '" ~ value ~ "'."
        ) }}
    {% endif %}
    {{ return("") }}
{%- endmacro %}
