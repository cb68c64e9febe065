{#
    k-means is scored here alone: for training rows, new rows, any other relation and the stored
    macro. The fit is read when the model compiles and written into its SQL, which needs no join.
#}

{# `relation`, with each row's cluster, its distance from the centroid, and an outlier flag. #}
{% macro augment_clusters(relation, fit) -%}
    {{ sortyard._augment(relation, sortyard._read_clusters(fit)) }}
{%- endmacro %}


{# The same without a fit. `centroids` has `cluster_id` and a column for each of `features`. #}
{% macro assign_to_centroids(relation, centroids, features) -%}
    {%- set recipe = [] -%}
    {%- set values = [] -%}
    {%- for name in features -%}
        {%- do recipe.append({'column_name': name, 'category': none, 'center': 0, 'scale': 1}) -%}
        {%- do values.append(
            'coalesce(' ~ sortyard._number(name) ~ ', error('
            ~ sortyard.literal('A centroid has no value for the feature ' ~ name ~ '.') ~ '))'
        ) -%}
    {%- endfor -%}
    {%- set query -%}
        select json_object(
            'ids', list(cast(cluster_id as integer) order by cluster_id),
            'names', list('Cluster_' || cluster_id order by cluster_id),
            'centroids', list([{{ values | join(', ') }}] order by cluster_id)
        )
        from {{ centroids }}
        having count(*) > 0
    {%- endset -%}
    {%- set found = sortyard._read_json(query) if execute and (centroids is string or sortyard._existing(centroids)) else none -%}
    {%- if found %}{% do found.update({'features': recipe, 'missing': 'status', 'outlier_distances': []}) %}{% endif -%}
    {{ sortyard._augment(relation, found) }}
{%- endmacro %}


{# A stored macro that takes the features, in their order, and gives the cluster's name. #}
{% macro predict_cluster(fit) -%}
    {%- set model = sortyard._read_clusters(fit) -%}
    {%- if model -%}
        {%- set distances = sortyard._distances(model, sortyard._point(model)) -%}
        {{ sortyard.stored_macro(
            model.features | map(attribute='column_name') | unique(case_sensitive=true) | list,
            sortyard._list(model.names, 'varchar') ~ '[' ~ sortyard._nearest(distances, sortyard._is_usable(model)) ~ ']',
            is_table=false
        ) }}
    {%- else -%}
        {{ sortyard.stored_macro([], 'null', is_table=false) }}
    {%- endif -%}
{%- endmacro %}


{% macro _read_clusters(fit) -%}
    {% set table = sortyard._existing(fit) %}
    {% if not table %}{{ return(none) }}{% endif %}
    {% set query %}
        select json_object(
            'features', features,
            'log_units', {{ sortyard._later_column(table, 'log_units', 'double[]') }},
            'ids', ids,
            'names', (select list(cluster_name order by position) from ({{ sortyard._cluster_names(table) }})),
            'centroids', centroids,
            'outlier_distances', outlier_distances,
            'missing', settings ->> 'missing'
        )
        from {{ sortyard.latest_fit(table) }}
    {% endset %}
    {{ return(sortyard._read_json(query)) }}
{%- endmacro %}


{% macro _augment(relation, model) -%}
    {%- set found = model or {'ids': [], 'names': [], 'outlier_distances': []} -%}
    select
        * exclude (sortyard_is_usable, sortyard_point, sortyard_distances, sortyard_nearest),
        {{ sortyard._list(found.ids, 'integer') }}[sortyard_nearest] as cluster_id,
        {{ sortyard._list(found.names, 'varchar') }}[sortyard_nearest] as cluster_name,
        sortyard_distances[sortyard_nearest] as cluster_distance,
        sortyard_distances[sortyard_nearest] > {{ sortyard._list(found.outlier_distances, 'double') }}[sortyard_nearest]
            as cluster_is_outlier,
        if(sortyard_is_usable, 'ok', 'missing_values') as cluster_status
    from (
        select *, {{ sortyard._nearest('sortyard_distances', 'sortyard_is_usable') }} as sortyard_nearest
        from (
            select
                *,
                {{ sortyard._distances(model, 'sortyard_point') if model else 'cast([] as double[])' }} as sortyard_distances
            from (
                select
                    *,
                    {{ sortyard._is_usable(model) if model else 'false' }} as sortyard_is_usable,
                    {{ sortyard._point(model) if model else 'null' }} as sortyard_point
                from {{ relation }}
            )
        )
    )
{%- endmacro %}


{% macro _is_usable(model) -%}
    (
        {%- for feature in model.features | unique(attribute='column_name', case_sensitive=true) %}
        {{ ('or' if model.missing == 'impute' else 'and') if not loop.first }} {{ sortyard._value(feature) }} is not null
        {%- endfor %}
    )
{%- endmacro %}


{# A missing value is the mean, which is 0 here. #}
{% macro _point(model) -%}
    [
        {%- for feature in model.features %}
        {%- set unit = model.log_units[loop.index0] if model.log_units %}
        {%- set value = sortyard._value(feature) %}
        coalesce(
            ({{ 'sign(' ~ value ~ ') * ln(1 + abs(' ~ value ~ ") / cast('" ~ unit ~ "' as double))" if unit else value }} - cast('{{ feature.center }}' as double)) / cast('{{ feature.scale }}' as double), 0
        ){{ ',' if not loop.last }}
        {%- endfor %}
    ]
{%- endmacro %}


{# An unseen category is 0 in every dummy. #}
{% macro _value(feature) -%}
    {%- if feature.category is none -%}
        {{ sortyard._number(feature.column_name) }}
    {%- else -%}
        cast(cast({{ sortyard.identifier(feature.column_name) }} as varchar) = {{ sortyard.literal(feature.category) }} as double)
    {%- endif -%}
{%- endmacro %}


{% macro _number(name) -%}
    {%- set value = 'cast(' ~ sortyard.identifier(name) ~ ' as double)' -%}
    case
        when isfinite({{ value }}) then {{ value }}
        when isinf({{ value }}) then error({{ sortyard.literal('The feature ' ~ name ~ ' is infinite in a row.') }})
    end
{%- endmacro %}


{% macro _distances(model, point) -%}
    list_transform(
        cast('{{ tojson(model.centroids) }}' as double[][]),
        lambda sortyard_centroid: list_distance(sortyard_centroid, {{ point }})
    )
{%- endmacro %}


{% macro _nearest(distances, is_usable) -%}
    case when {{ is_usable }} then list_position({{ distances }}, list_min({{ distances }})) end
{%- endmacro %}


{% macro _list(values, type) -%}
    cast([{% for value in values %}{{ sortyard.literal(value) }}{{ ', ' if not loop.last }}{% endfor %}] as {{ type }}[])
{%- endmacro %}
