{#
    A row per document: `document_id, dated_at, period`. Without `period`, it is the shortest that suits
    the span of the dates, or the next longer one if its documents would be too few.
#}
{% macro _dates(relation, id, date, period=none) -%}
    {%- set column = sortyard.identifier(date) -%}
    {%- set type = sortyard._column_types(relation, id + [date]).get(date | lower, '') -%}
    {%- set text = "nullif(trim(cast(" ~ column ~ " as varchar)), '')" -%}
    with dated as (
        select
            {{ sortyard._key(id) }} as document_id,
            min(
                {%- if 'WITH TIME ZONE' in type %}
                timezone('UTC', {{ column }})
                {%- elif type.startswith(('DATE', 'TIMESTAMP')) %}
                cast({{ column }} as timestamp)
                {%- else %}
                case when {{ text }} is not null then coalesce(
                    try_cast(regexp_replace({{ text }}, '^(\d{4})(?:\.0)?$', '\1-01-01') as timestamp),
                    try_strptime({{ text }}, '%Y-%m'),
                    error(concat('The `date` ', {{ sortyard.literal(date) }}, ' holds ', {{ text }}, ', which is no date or year.'))
                ) end
                {%- endif %}
            ) as dated_at
        from {{ relation }}
        group by 1
    ),

    periods as (
        select period, days, (epoch(quantile_disc(dated_at, 0.99)) - epoch(quantile_disc(dated_at, 0.01))) / 86400 as span,
            count(dated_at) as document_count, count(distinct date_trunc(period, dated_at)) as filled_count
        from dated cross join (values ('day', 1), ('week', 7), ('month', 30), ('year', 365)) as periods (period, days)
        where isfinite(dated_at)
        group by period, days
    ),

    chosen as (
        select arg_min(period, days) as period
        from (select *, lead(days) over (order by days) as next_days from periods)
        where
            period = 'year'
            or span < map {'day': 28, 'week': 550, 'month': 3650}[period]
            and (span < 4 * next_days or (document_count >= 20 * span / days and 2 * filled_count >= span / days))
    )

    select
        document_id,
        case when isfinite(dated_at) then dated_at end as dated_at,
        {{ sortyard.literal(period) if period else '(select period from chosen)' }} as period
    from dated
{%- endmacro %}


{#
    CTEs: `dated`, each document's main topic and date, and `bounds`. A lone date far from the others,
    such as a mistyped year, is neither the start nor the end.
#}
{% macro _dated_topics(mixtures, dates) -%}
    dated as (
        select topic_id, dated_at, date_trunc(period, dated_at) as period_start, period
        from ({{ sortyard._main_topics(mixtures) }}) inner join {{ dates }} using (document_id)
        where topic_id is not null and dated_at is not null
    ),

    filled as (
        select period_start, period, cast('1 ' || period as interval) as length, count(*) as size, max(dated_at) as last_at
        from dated
        group by all
    ),

    bounds as (
        select period, length, min(period_start) as first_start, max(last_at) as last_at
        from (
            select *, size + case when lag(period_start) over by_time = period_start - length then lag(size) over by_time else 0 end as nearby
            from filled
            window by_time as (order by period_start)
        )
        where nearby >= (select least(median(size), 10) from filled)
        group by period, length
    )
{%- endmacro %}


{% macro _topic_trends(mixtures, topics, dates) -%}
    with {{ sortyard._dated_topics(mixtures, dates) }},

    periods as (
        select unnest(generate_series(first_start, last_at, length)) as period_start from bounds
        union
        select period_start from filled
    )

    select
        cast(period_start as date) as period_start,
        topic_id,
        topic_name,
        coalesce(document_count, 0) as document_count,
        coalesce(document_count / size, 0) as document_share,
        bounds.period,
        cast(period_start + length as date) <= cast(last_at as date) + 1 as is_complete
    from periods
    cross join bounds
    cross join (select topic_id, topic_name from {{ topics }})
    left join (select period_start, topic_id, count(*) as document_count from dated group by all) using (period_start, topic_id)
    left join (select period_start, size from filled) using (period_start)
    order by period_start, topic_id
{%- endmacro %}


{#
    Recent means a whole period's length up to the latest date, so a period that has only begun, with
    its own mix of weekdays, is never compared. A change counts if a likelihood-ratio test gives it a
    chance under 2% among all the topics, and if it is a fifth of the larger share.
#}
{% macro _topic_movers(mixtures, topics, dates) -%}
    with {{ sortyard._dated_topics(mixtures, dates) }},

    compared as (
        select topic_id, dated_at > last_at - length as is_recent
        from dated cross join bounds
        where dated_at <= last_at and dated_at > coalesce(
            (select max(dated_at) from dated, bounds where dated_at <= last_at - length), last_at
        ) - 8 * length
    ),

    counts as (
        select
            topic_id,
            topic_name,
            count(*) filter (is_recent) as recent_count,
            count(*) filter (not is_recent) as earlier_count,
            sum(recent_count) over () as recent_total,
            sum(earlier_count) over () as earlier_total,
            count(*) over () as topic_count
        from {{ topics }} left join compared using (topic_id)
        group by topic_id, topic_name
    ),

    tested as (
        select
            *,
            recent_count / nullif(recent_total, 0) as recent_share,
            earlier_count / nullif(earlier_total, 0) as earlier_share,
            -- Half a document towards no change, since counts are whole.
            recent_count - sign(recent_share - earlier_share) / 2 as recent,
            recent_count + earlier_count - recent as earlier,
            sqrt(greatest(2 * (
                {{ sortyard._log_likelihood('recent', 'recent_total') }} + {{ sortyard._log_likelihood('earlier', 'earlier_total') }}
                - {{ sortyard._log_likelihood('(recent + earlier)', '(recent_total + earlier_total)') }}
            ), 1)) as z,
            topic_count * exp(-z * z / 2) / (z * sqrt(2 * pi())) < 0.02 as is_beyond_chance
        from counts
    )

    select
        topic_id,
        topic_name,
        recent_share,
        earlier_share,
        coalesce(is_beyond_chance and 0.8 * recent_share >= earlier_share, false) as is_rising,
        coalesce(is_beyond_chance and 0.8 * earlier_share >= recent_share, false) as is_falling,
        recent_count,
        earlier_count,
        (select cast(last_at as date) from bounds) as recent_until,
        (select period from bounds) as period
    from tested
    order by recent_share - earlier_share desc, topic_id
{%- endmacro %}


{% macro _log_likelihood(count, total) -%}
    ({% for part in [count, '(' ~ total ~ ' - ' ~ count ~ ')'] -%}
        {{ part }} * ln(greatest({{ part }} / greatest({{ total }}, 1), 1e-300)){{ ' + ' if loop.first }}
    {%- endfor %})
{%- endmacro %}
