{#
    Keeps, for each fit, the SQL that these macros make for scoring rows in a table `given`.
    Another engine's workers run it in a DuckDB of their own, with no dbt at hand.
#}
{% macro _store_scoring_queries(fits) -%}
    create table if not exists sortyard_meta.scoring_queries (
        target_schema varchar, model_name varchar, fit_table varchar, step varchar, query varchar
    );
    delete from sortyard_meta.scoring_queries where target_schema = {{ sortyard.literal(target.schema) }};
    {%- for declared, fit in fits %}
    {%- for step, query in sortyard._scoring_queries(declared.kind, fit).items() %}
    insert into sortyard_meta.scoring_queries values (
        {%- for value in [target.schema, declared.model_name, sortyard.portable(fit), step, query] %}
        {{ sortyard.literal(value) }}{{ ',' if not loop.last }}
        {%- endfor %}
    );
    {%- endfor %}
    {%- endfor %}
{%- endmacro %}


{% macro _scoring_queries(kind, fit) -%}
    {% set settings = sortyard._fit_settings(fit) %}
    {% set counts = sortyard.document_terms('given', slices=1, wording=sortyard.wording(fit), **sortyard._pick(settings, ['input', 'phrases'])) %}
    {% if 'features' in settings %}
        {{ return({'assignments': sortyard.cluster_assignments('given', fit)}) }}
    {% elif kind == 'topics' and settings %}
        {{ return({
            'counts': counts,
            'assignments': sortyard.topic_assignments('scored', 'topics'),
            'document_topics': sortyard.document_topics('scored', 'topics'),
        }) }}
    {% elif settings.get('engine') == 'linear' %}
        {{ return({
            'counts': counts,
            'texts': sortyard.clean_texts('given', sortyard.wording(fit)),
            'assignments': sortyard.label_assignments('scored', 'fit'),
            'predictions': sortyard.label_predictions('scored', 'fit', 'given'),
        }) }}
    {% endif %}
    {{ return({}) }}
{%- endmacro %}
