{# On a fit's model. A split without rows has no scores, and passes; an unknown metric fails. #}
{% test score_at_least(model, metric, minimum, split='train') %}
    with {{ sortyard._gated_scores(model, metric, split) }}

    select concat({{ sortyard.literal(split ~ ' ' ~ metric) }}, ' is ', round(value, 4), ', below the minimum of {{ minimum }}.') as problem
    from gated
    where is_latest and not (value >= {{ minimum }} and isfinite(value))
    union all
    select problem from unknown_metric
{% endtest %}


{#
    On a fit's model: the latest fit is at most `tolerance` worse than the one before it. A failed
    refresh keeps no fit, so that one was published. A fit with other settings may be meant to
    score less, as with fewer topics, and is compared only with `across_settings`.
#}
{% test no_regression(model, metric, tolerance=0.05, split='train', higher_is_better=true, across_settings=false) %}
    with {{ sortyard._gated_scores(model, metric, split) }}

    select
        concat(
            {{ sortyard.literal(split ~ ' ' ~ metric) }}, ' went from ', round(earlier.value, 4), ' to ', round(latest.value, 4),
            '. To publish it anyway, run `sortyard refresh --accept-regression`.'
        ) as problem
    from gated as latest inner join gated as earlier on earlier.fit_id = latest.fit_id - 1
    where
        latest.is_latest
        and not latest.is_accepted
        and {{ '' if higher_is_better else '-' }}(earlier.value - latest.value) > {{ tolerance }}
        {%- if not across_settings %}
        and latest.settings = earlier.settings
        {%- endif %}
    union all
    select problem from unknown_metric
{% endtest %}


{% macro _gated_scores(fit, metric, split) -%}
    scores as (
        select fit_id, fit_id = max(fit_id) over () as is_latest, reason, settings, is_accepted, scores
        from {{ fit }}
    ),

    of_split as (
        select * from (select * exclude (scores), unnest(scores, recursive := true) from scores)
        where split = {{ sortyard.literal(split) }}
    ),

    gated as (
        select * from of_split where metric = {{ sortyard.literal(metric) }}
    ),

    unknown_metric as (
        select concat('The fit has no score ', {{ sortyard.literal(metric) }}, '. It has ', string_agg(metric, ', '), '.') as problem
        from of_split
        where is_latest
        having not bool_or(metric = {{ sortyard.literal(metric) }})
    )
{%- endmacro %}
