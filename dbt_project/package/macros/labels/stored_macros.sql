{#
    Stored macros that score one text with a linear fit, through the same token and TF-IDF macros
    as its training rows. `parameter` and `label` give the text and the labels a study's own words.
#}

{# Takes a text. Gives `label, probability, is_predicted` for the rows that `label_predictions` would. #}
{% macro predict_labels(fit, parameter='text', label='label') -%}
    {%- set body -%}
        with {{ sortyard._weighted_terms(fit, parameter) }},

        sums as (
            select position, sum(contribution) as total
            from (
                select generate_subscripts(weights, 1) as position, unnest(weights) * tf_idf as contribution
                from weighted_terms
            )
            group by position
        ),

        probabilities as (
            {%- if sortyard._fit_settings(fit).get('single_label') %}
            select label_name, position, odds / sum(odds) over () as probability, probability >= 0.001 as is_shown,
                row_number() over (order by odds desc, position) = 1 as is_predicted
            from (select *, exp(total + intercept - max(total + intercept) over ()) as odds from sums inner join label_rows using (position))
            {%- else %}
            select label_name, position, 1 / (1 + exp(least(-(total + intercept), 80))) as probability,
                probability >= threshold as is_shown, is_shown as is_predicted
            from sums inner join label_rows using (position)
            {%- endif %}
        )

        select label_name as {{ sortyard.identifier(label) }}, probability, is_predicted
        from probabilities
        qualify is_shown or row_number() over (order by probability desc, position) <= 5
        order by probability desc, position
    {%- endset -%}
    {{ sortyard._linear_macro(fit, [parameter], body) }}
{%- endmacro %}


{# Takes a text and a label. With the row `(intercept)`, the contributions sum to the log-odds. #}
{% macro explain_label(fit, parameter='text', label='label') -%}
    {%- set body -%}
        with {{ sortyard._weighted_terms(fit, parameter) }},

        asked as (
            select
                coalesce(position, error('The fit has no label ' || given.label_name || '.')) as position,
                intercept
            from (select cast({{ sortyard.identifier(label) }} as varchar) as label_name) as given
            left join label_rows using (label_name)
        )

        select term, tf_idf, cast(weights[position] as double) as weight, tf_idf * weights[position] as contribution
        from weighted_terms cross join asked
        union all
        select '(intercept)', null, null, intercept from asked where position > 0
        order by contribution desc, term
    {%- endset -%}
    {{ sortyard._linear_macro(fit, [parameter, label], body) }}
{%- endmacro %}


{% macro _linear_macro(fit, parameters, body) -%}
    {%- set settings = sortyard._fit_settings(fit) -%}
    {%- set refusal = "select error('SQL can score only a fit of the linear engine, without an encoder.') as problem" -%}
    {{ sortyard.stored_macro(parameters, body if settings.get('engine') == 'linear' and not settings.get('encoder') else refusal) }}
{%- endmacro %}


{# CTEs: `weighted_terms`, the text's known terms with each one's weights, and `label_rows`. #}
{% macro _weighted_terms(fit, parameter) -%}
    {%- set settings = sortyard._fit_settings(fit) -%}
    {%- set table = sortyard.portable(fit) -%}
    given_counts as ({{ sortyard._given_counts(fit, parameter) }}),

    weighted_terms as (
        select term, tf_idf, weights
        from ({{ sortyard.tf_idf('given_counts', 'sklearn', sortyard.fit_vocabulary(table), settings.get('log_counts')) }})
        inner join (
            select unnest(terms) as term, unnest(weights) as weights from {{ sortyard.latest_fit(table) }}
        ) using (term)
    ),

    label_rows as (
        select
            unnest(labels) as label_name,
            unnest(intercepts) as intercept,
            unnest(thresholds) as threshold,
            generate_subscripts(labels, 1) as position
        from {{ sortyard.latest_fit(table) }}
    )
{%- endmacro %}
