{# Every test of this package describes each failure in a column named `problem`. #}

{% test unique_key(model, columns, nullable=[]) %}
    {%- set names = [] -%}
    {%- for name in columns %}{% do names.append(sortyard.identifier(name)) %}{% endfor -%}
    select
        concat(
            'The key ', {{ sortyard.literal(columns | join(', ')) }}, ' is ',
            {% for name in names %}coalesce(cast({{ name }} as varchar), 'null'), {{ "', ', " if not loop.last }}{% endfor %}
            ' in ', count(*), if(count(*) = 1, ' row', ' rows'), '. Keys must be present and must not repeat.'
        ) as problem
    from {{ model }}
    group by {{ names | join(', ') }}
    having count(*) > 1
    {%- for name in columns if name not in nullable %} or {{ sortyard.identifier(name) }} is null{% endfor %}
{% endtest %}


{% test has_rows(model) %}
    select 'It has no rows.' as problem
    where not exists (select 1 from {{ model }}){{ ' and false' if flags.EMPTY }}
{% endtest %}


{# The model has each key of `input`, and no other. #}
{% test every_key_accounted_for(model, key, input, input_key) %}
    select
        concat(
            'The key ', coalesce(given.key, found.key),
            if(found.key is null, ' of the input has no row here.', ' is not in the input.')
        ) as problem
    from (select distinct {{ sortyard.identifier(input_key) }} as key from {{ input }}) as given
    full join (select distinct {{ sortyard.identifier(key) }} as key from {{ model }}) as found
        on given.key = found.key
    where given.key is null or found.key is null
{% endtest %}


{% test shares_sum_to_one(model, key, share, tolerance=0.000001) %}
    {%- set total = 'sum(' ~ sortyard.identifier(share) ~ ')' -%}
    select concat('The shares of ', {{ sortyard.identifier(key) }}, ' sum to ', {{ total }}, '.') as problem
    from {{ model }}
    group by {{ sortyard.identifier(key) }}
    having not coalesce(abs({{ total }} - 1) <= {{ tolerance }}, false)
{% endtest %}
