{#
    What the installed Sortyard made of the project's `sortyard.yml`, through a macro that it
    generates. It is none in a project that uses this package for its macros alone.
#}
{% macro _project() -%}
    {{ return(sortyard_project() if execute and sortyard_project is defined else none) }}
{%- endmacro %}


{# The declared model to which a generated node's relation belongs, or an empty dict. #}
{% macro _declared(relation) -%}
    {% for declared in (sortyard._project() or {}).get('models', []) %}
        {% if relation.identifier in declared.nodes.values() %}{{ return(declared) }}{% endif %}
    {% endfor %}
    {{ return({}) }}
{%- endmacro %}


{# A model's settings as they are declared, vars included. Empty while dbt parses. #}
{% macro settings(fit) -%}
    {{ return(sortyard._declared(fit).get('settings', {})) }}
{%- endmacro %}
