{#
    A row per token: `document_id, term`. `documents` has `document_id`, and what `text` names.
    Without a model's `wording`, the tokens of text are scikit-learn's.
#}
{% macro tokens(documents, input='text', phrases=false, text='text', wording=none) -%}
    {{ sortyard.check_choice('tokens', 'input', input, ['text', 'tokens']) }}
    {%- set pieces = sortyard._pieces(text) if input == 'text' else 'cast(' ~ text ~ ' as varchar[])' -%}
    {%- set is_token = 'length(term) >= ' ~ (2 if input == 'text' else 1) -%}
    {%- if wording -%}
        {%- set documents, pieces, is_token = sortyard._term_pieces(documents, wording, text), 'so_far', sortyard._is_term('term') -%}
    {%- endif -%}
    select
        document_id,
        {{ 'lower(term)' if wording else 'term' }} as term
    from (
        {%- if phrases %}
        select
            document_id,
            unnest(all_words || list_transform(
                list_zip(words, words[2:], true), lambda pair: pair[1] || ' ' || pair[2]
            )) as term
        from (
            {#- In a long text the words say enough, and pairs would double the work. #}
            select document_id, all_words, list_filter(
                {{ 'case when len(all_words) <= 60 then all_words else [] end' if phrases == 'auto' else 'all_words' }},
                lambda term: {{ is_token }}
            ) as words
            from (select document_id, {{ pieces }} as all_words from {{ documents }})
        )
        {%- else %}
        select document_id, unnest({{ pieces }}) as term
        from {{ documents }}
        {%- endif %}
    ) as pieces
    where {{ is_token }}
{%- endmacro %}


{#
    Lower-case runs of letters, digits and marks. Replacing all else with spaces and splitting is
    faster than extracting each match. A mark after anything else, as in an emoji, goes with it.

    Chinese and Japanese have no spaces: each character is doubled around one, so that ABC falls
    apart into A, AB, BC and C, and the pairs remain.
#}
{% macro _pieces(column) -%}
    {%- set unspaced = '[\\p{Han}\\p{Hiragana}\\p{Katakana}ー]' -%}
    {%- set text = 'cast(' ~ column ~ ' as varchar)' -%}
    {%- set words -%}
        nfc_normalize(regexp_replace(lower({{ text }}), '[^\p{L}\p{N}\p{M}_ ]+\p{M}*', ' ', 'g'))
    {%- endset -%}
    string_split(
        case
            when strlen({{ sortyard._limited(column) }}) > length({{ text }}) and regexp_matches({{ text }}, '{{ unspaced }}')
                then regexp_replace(
                    regexp_replace({{ words }}, '({{ unspaced }}+)', ' \1 ', 'g'),
                    '({{ unspaced }})', '\1 \1', 'g'
                )
            else {{ words }}
        end,
        ' '
    )
{%- endmacro %}


{% macro _limited(column) -%}
    case
        when strlen(cast({{ column }} as varchar)) > 20000000
            then error('The text of document ' || document_id || ' is longer than the limit of 20 MB.')
        else cast({{ column }} as varchar)
    end
{%- endmacro %}
