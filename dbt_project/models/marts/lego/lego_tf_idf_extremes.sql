{% for extreme, direction in [('highest', 'desc'), ('lowest', 'asc')] %}
    select
        '{{ extreme }}' as extreme,
        row_number() over (order by tf_idf {{ direction }}, set_id asc, color_id asc) as pair_rank,
        set_id,
        set_name,
        color_id,
        color_name,
        piece_count,
        tf_idf
    from {{ ref('lego_set_colors') }}
    qualify pair_rank <= 25
    {{ 'union all' if not loop.last }}
{% endfor %}
