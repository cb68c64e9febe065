{#
    How well two columns of `relation` split its rows alike: `metric, value`, for each group of the
    columns in `by`. Rows with a null in either are left out. A ratio of 0 to 0 is null.
#}
{% macro agreement(relation, first, second, by=[]) -%}
    {%- set groups -%}{% for name in by %}{{ sortyard.identifier(name) }}, {% endfor %}{%- endset -%}
    with cells as (
        select
            {{ groups }}
            {{ sortyard.identifier(first) }} as first_group,
            {{ sortyard.identifier(second) }} as second_group,
            cast(count(*) as double) as size
        from {{ relation }}
        where {{ sortyard.identifier(first) }} is not null and {{ sortyard.identifier(second) }} is not null
        group by all
    ),

    squares as (
        select
            {{ groups }}
            sum(size) as n,
            sum(size * size) as cell_squares,
            sum(size * row_total) as row_squares,
            sum(size * column_total) as column_squares
        from (
            select
                *,
                sum(size) over (partition by {{ groups }} first_group) as row_total,
                sum(size) over (partition by {{ groups }} second_group) as column_total
            from cells
        )
        group by all
        having count(*) > 0
    ),

    pairs as (
        select
            *,
            n * (n - 1) / 2 as total,
            (cell_squares - n) / 2 as in_both,
            (row_squares - n) / 2 as in_first,
            (column_squares - n) / 2 as in_second,
            total + 2 * in_both - in_first - in_second as agreeing,
            in_first * in_second / nullif(total, 0) as both_by_chance,
            total - (row_squares + column_squares) / 2 + row_squares * column_squares / (n * n) as agreeing_by_chance
        from squares
    )

    select
        {{ groups }}
        unnest(['rand', 'adjusted_rand', 'adjusted_rand_morey_agresti', 'fowlkes_mallows', 'jaccard']) as metric,
        unnest([
            agreeing / nullif(total, 0),
            (in_both - both_by_chance) / nullif((in_first + in_second) / 2 - both_by_chance, 0),
            (agreeing - agreeing_by_chance) / nullif(total - agreeing_by_chance, 0),
            in_both / nullif(sqrt(in_first * in_second), 0),
            in_both / nullif(in_first + in_second - in_both, 0)
        ]) as value
    from pairs
{%- endmacro %}
