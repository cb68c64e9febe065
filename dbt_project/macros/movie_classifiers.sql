{# The genre classifiers that are turned on, each with the start of its models' names. #}
{% macro movie_classifiers() -%}
    {% set prefixes = {'default': 'movie_label'} %}
    {% for name in ['network', 'lstm', 'bert'] if var('movie_' ~ name) not in [false, none] %}
        {% do prefixes.update({name: 'movie_' ~ name ~ '_label'}) %}
    {% endfor %}
    {{ return(prefixes) }}
{%- endmacro %}
