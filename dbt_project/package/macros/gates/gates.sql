{# On a fit's model: what its last run found is within the declaration's limits. #}
{% test gates(model, limits) %}
    {%- set problems -%}
        select concat(problem, ' (The gate is ', gate, ': ', bound, '.)') as problem
        from (
            select unnest(findings, recursive := true)
            from (from {{ model.replace_path(identifier=model.identifier ~ '_checks').render() }} order by check_id desc limit 1)
        )
        inner join (
            values ('', null)
            {%- for gate, bound in limits.items() if bound is not none %}, ('{{ gate }}', '{{ bound }}'){% endfor %}
        ) as limits (gate, bound) using (gate)
        where not if(gate like 'min%', value >= cast(bound as double), value <= cast(bound as double))
    {%- endset -%}
    {%- if flags.EMPTY -%}
        select '' as problem where false
    {%- else -%}
        {#- dbt itself would print only the number of failures. -#}
        {%- for row in (run_query(problems) if execute and flags.WHICH in ['build', 'test'] else []) -%}
            {%- do log(model.identifier ~ ': ' ~ row[0], info=true) -%}
        {%- endfor -%}
        {{ problems }}
    {%- endif -%}
{% endtest %}
