{# A stored macro that scores one text as `NAME_topic_mixtures` does. A test holds the two equal. #}
{% macro _predict_topic(fit, merges, topics) -%}
    {%- set settings = sortyard._fit_settings(fit) -%}
    {%- set table = sortyard.portable(fit) -%}
    {%- set body -%}
        with recursive given_counts as ({{ sortyard._given_counts(fit, 'text') }}),

        shown as (select place, topic_id from {{ sortyard.portable(merges) }} where topic_id is not null),

        {{ sortyard._embedding_weights(table) if settings.get('engine') == 'embedding' else sortyard._lda_weights(table) }},

        shares as (
            select topic_id, sum(weight) / sum(sum(weight)) over () as share
            from topic_weights inner join shown using (place)
            group by topic_id
            qualify share >= least(max(sum(weight)) over () / sum(sum(weight)) over (), 0.01)
        )

        select topic_id, topic_name, share / sum(share) over () as topic_share
        from shares inner join {{ sortyard.portable(topics) }} using (topic_id)
        order by share desc, topic_id
    {%- endset -%}
    {{ sortyard.stored_macro(['text'], body) }}
{%- endmacro %}


{# CTEs: `known`, the text's terms that the fit has, and `cells`, each one's value for each topic. #}
{% macro _topic_cells(fit, terms, matrix) -%}
    known as materialized (
        select position, term_count
        from (select unnest({{ terms }}) as term, generate_subscripts({{ terms }}, 1) as position from {{ sortyard.latest_fit(fit) }})
        inner join given_counts using (term)
    ),

    cells as materialized (
        select place, total, unnest(positions) as position, unnest(list_select(row_values, positions)) as cell
        from (
            select *, {{ 'list_sum(row_values)' if matrix == 'term_counts' else 0 }} as total
            from (select unnest({{ matrix }}) as row_values, generate_subscripts({{ matrix }}, 1) as place from {{ sortyard.latest_fit(fit) }})
        )
        cross join (select list(position) as positions from known)
        where place in (select place from shown)
    )
{%- endmacro %}


{# CTEs ending in `topic_weights`: the softmax of a linear model of the text's TF-IDF row. #}
{% macro _embedding_weights(fit) -%}
    {{ sortyard._topic_cells(fit, 'scored_terms', 'weights') }},

    logits as (
        select place, sum(cell * value) / sqrt(sum(value * value)) + min(intercept) as logit
        from cells
        inner join (select position, (1 + ln(term_count)) * idf[position] as value from known, (select idf from {{ sortyard.latest_fit(fit) }})) using (position)
        inner join (select unnest(intercepts) as intercept, generate_subscripts(intercepts, 1) as place from {{ sortyard.latest_fit(fit) }}) using (place)
        group by place
    ),

    topic_weights as (select place, exp(logit - max(logit) over ()) as weight from logits)
{%- endmacro %}


{# CTEs ending in `topic_weights`: the first passes of the kernel that infers a document's mixture. #}
{% macro _lda_weights(fit) -%}
    {{ sortyard._topic_cells(fit, 'terms', 'term_counts') }},

    pairs as materialized (
        select place, position, term_count, prior, (cell + term_prior) / (total + term_prior * size) as probability
        from cells
        inner join known using (position)
        inner join (
            select unnest(document_prior) as prior, generate_subscripts(document_prior, 1) as place, term_prior, len(terms) as size
            from {{ sortyard.latest_fit(fit) }}
        ) using (place)
    ),

    passes as (
        select distinct 0 as pass, place, prior as others, prior as weight from pairs
        union all
        select
            pass + 1,
            place,
            greatest(sum(term_count * share) - sum(term_count * share * share) / greatest(sum(term_count * share), 1e-30), 0) + prior,
            sum(term_count * share) + prior
        from (
            select pass, place, prior, term_count, others * probability / sum(others * probability) over (partition by position) as share
            from passes inner join pairs using (place)
            where pass < 20
        )
        group by pass, place, prior
    ),

    topic_weights as (select place, weight from passes where pass = 20)
{%- endmacro %}
