{#
    The ten documents of which each topic makes up most, with an excerpt from `documents`. Unless
    `with_copies`, one stands for all that read alike.
#}
{% macro typical_documents(mixtures, documents, input='text', key='document_id', wording=none, with_copies=false, titles=none) -%}
    {#- By meaning, many documents are wholly of one topic. A draw among them shows its range. -#}
    {%- set rank = '-topic_share, is_outlier, case when not is_outlier then hash(document_id) end, document_id' -%}
    {%- set by_share = 'order by ' ~ rank -%}
    with originals as (
        select min(document_id) as document_id
        from {% if input == 'baskets' and not with_copies -%}
        (select document_id, sum(hash(term)) as text from {{ documents }} group by document_id)
        {%- else %}{{ documents }}{% endif %}
        group by {{ 'document_id' if with_copies else 'hash(text)' }}
    ),

    candidates as (
        select topic_id, unnest(best, max_depth := 2)
        from (
            select topic_id, arg_min({'document_id': document_id, 'topic_share': topic_share, 'is_outlier': is_outlier}, ({{ rank }}), 40) as best
            from {{ mixtures }} semi join originals using (document_id)
            where topic_id is not null
            group by topic_id
        )
    ),

    chosen as materialized (
        select * from {{ documents }} where document_id in (select document_id from candidates)
    ),

    texts as (
        {%- if input == 'baskets' %}
        select document_id, string_agg(term, ', ' order by term_count desc, term) as text
        from chosen
        group by document_id
        {%- else %}
        {{ sortyard.clean_texts('chosen', wording) }}
        {%- endif %}
    ),

    excerpts as (
        select document_id, {{ sortyard._excerpt('text') }} as excerpt, {{ sortyard._passage('text') }} as passage from texts
    )

    select
        topic_id,
        row_number() over (partition by topic_id {{ by_share }}) as document_rank,
        document_id as {{ sortyard.identifier(key) }},
        topic_share,
        excerpt,
        passage,
        {{ 'title' if titles else 'cast(null as varchar) as title' }}
    from (
        select * from candidates left join excerpts using (document_id)
        {%- if not with_copies %}
        qualify row_number() over (partition by topic_id, regexp_replace(lower(excerpt), '[\pP\s]+', '', 'g') {{ by_share }}) = 1
        {%- endif %}
    )
    {{ 'left join ' ~ titles ~ ' using (document_id)' if titles }}
    qualify document_rank <= 10
    order by topic_id, document_rank
{%- endmacro %}


{% macro _passage(text) -%}
    regexp_replace(trim(regexp_replace(left(cast({{ text }} as varchar), 4000), '[\s\x{A0}]+', ' ', 'g')), '^(.{900,1000}) .{100,}|^(.{1000}).{100,}', '\1\2…')
{%- endmacro %}


{% macro _excerpt(text) -%}
    regexp_replace(
        trim(regexp_replace(left(ltrim(cast({{ text }} as varchar), ' ' || chr(10)), 1000), '[\s\x{A0}]+', ' ', 'g')), '^(.{100,140}) .{20,}|^(.{160}).+', '\1\2…'
    )
{%- endmacro %}


{# A row per topic and tenth of share. A document without the topic counts in its lowest bin. #}
{% macro topic_histogram(mixtures, fit) -%}
    with above_lowest as (
        select topic_id, least(cast(floor(topic_share * 10) as integer), 9) as bin, count(*) as size
        from {{ mixtures }}
        where topic_share >= 0.1
        group by all
    )

    select
        topic_id,
        bin / 10 as share_from,
        (bin + 1) / 10 as share_to,
        cast(case
            when bin = 0
                then (select count(*) from {{ mixtures }} where is_main and status = 'ok')
                    - coalesce(sum(size) over (partition by topic_id), 0)
            else coalesce(size, 0)
        end as bigint) as document_count
    from (select distinct topic_id from ({{ sortyard._shown_topics(fit) }}) where topic_id is not null)
    cross join range(10) as bins (bin)
    left join above_lowest using (topic_id, bin)
    order by topic_id, bin
{%- endmacro %}


{# Each topic's mean share within each group of the columns `by`, which `documents` has beside `key`. #}
{% macro topic_shares_by(document_topics, documents, key, by) -%}
    {%- set groups -%}{% for name in by %}{{ sortyard.identifier(name) }}{{ ', ' if not loop.last }}{% endfor %}{%- endset -%}
    with shares as (
        select {{ sortyard.identifier(key) }} as key, {{ groups }}, topic_id, topic_name, topic_share
        from (select {{ sortyard.identifier(key) }}, topic_id, topic_name, topic_share from {{ document_topics }})
        inner join (select {{ sortyard.identifier(key) }}, {{ groups }} from {{ documents }}) using ({{ sortyard.identifier(key) }})
    ),

    totals as (
        select {{ groups }}, topic_id, topic_name, sum(topic_share) as total from shares group by all
    )

    select
        {{ groups }},
        topic_id,
        topic_name,
        total / sum(total) over (partition by {{ groups }}) as topic_share,
        -- A document's shares sum to one, so all of a group's sum to its size.
        cast(sum(total) over (partition by {{ groups }}) as bigint) as group_size
    from totals
    order by {{ groups }}, topic_id
{%- endmacro %}


{#
    A stored macro that takes a key, and gives the ten documents whose topics are most alike, by
    Bhattacharyya's coefficient. `details` may add its `columns`, such as a title.
#}
{% macro similar_documents(document_topics, key='document_id', details=none, columns=[]) -%}
    {%- set name = sortyard.identifier(key) -%}
    {%- set shares = sortyard.portable(document_topics) -%}
    {%- set body -%}
        select
            nearest.found as {{ name }},
            {%- for column in columns %}
            details.{{ sortyard.identifier(column) }},
            {%- endfor %}
            nearest.similarity
        from (
            select other.{{ name }} as found, round(sum(sqrt(own.topic_share * other.topic_share)), 10) as similarity
            from {{ shares }} as own
            inner join {{ shares }} as other on own.topic_id = other.topic_id and own.{{ name }} <> other.{{ name }}
            where cast(own.{{ name }} as varchar) = cast({{ name }} as varchar)
            group by 1
            order by 2 desc, 1
            limit 10
        ) as nearest
        {%- if details %}
        left join {{ sortyard.portable(details) }} as details on nearest.found = details.{{ name }}
        {%- endif %}
        order by nearest.similarity desc, nearest.found
    {%- endset -%}
    {{ sortyard.stored_macro([key], body) }}
{%- endmacro %}
