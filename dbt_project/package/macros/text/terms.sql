{#
    The one definition of a model's term, for the warehouse, the stored macros and Spark. It is
    plain SQL, with no tokenizer library, because the stored macros run in any client.

    A subquery with `document_id, so_far`, where `so_far` lists the pieces in their order and their own
    case. `_is_term` says which of them count, and lower case makes each a term.
#}
{% macro _term_pieces(documents, wording, text='text') -%}
    {%- set emoji = '\\x{231A}-\\x{23FF}\\x{2600}-\\x{27BF}\\x{2B00}-\\x{2B55}\\x{1F300}-\\x{1FAFF}' -%}
    {%- set letter = '\\pL\\pN\\pM' ~ emoji -%}
    {%- set is_foreign = 'strlen(so_far) > length(so_far)' -%}
    {%- set stages = sortyard._cleaning_stages(wording) -%}
    {%- if wording.turkish == 'all' -%}
        {%- do stages.append("replace(nfc_normalize(so_far), 'I', 'ı')") -%}
    {%- elif wording.turkish -%}
        {%- do stages.append("case when regexp_matches(so_far, '[ıİğĞ]') then replace(so_far, 'I', 'ı') else so_far end") -%}
    {%- endif -%}
    {%- set spaced = sortyard._replaced(sortyard._with_word_breaks(), [
        ('[\\x{FE0E}\\x{FE0F}\\x{1F3FB}-\\x{1F3FF}]|\\x{200D}[' ~ emoji ~ ']', ''), ('[' ~ emoji ~ ']', ' \\0 ')
    ]) -%}
    {#- Most text is Latin with its accents composed, and skips both of these. -#}
    {%- for signs, changed in [
        ('\\x{AD}µß\\x{300}-\\x{1FFF}\\x{2100}-\\x{10FFFF}', sortyard._folded('so_far')),
        ('\\x{E00}-\\x{109F}\\x{1780}-\\x{17FF}\\x{231A}-\\x{10FFFF}', spaced),
    ] -%}
        {%- do stages.append("case when regexp_matches(case when " ~ is_foreign ~ " then so_far end, '[" ~ signs ~ "]') then " ~ changed ~ ' else so_far end') -%}
    {%- endfor -%}
    {#- A lone -, _ or & joins its neighbours, and + or # stays with the letter before it. -#}
    {#- The commonest punctuation goes first, since `replace` is many times quicker than a match. -#}
    {%- set plain = "replace(replace(replace(replace(replace(so_far, '’', chr(39)), ', ', ' '), '. ', ' '), 'n''t', 'nt'), 'N''T', 'NT')" -%}
    {%- do stages.append(sortyard._replaced("concat(' ', " ~ plain ~ ", ' ')", [(
        "(?:'(?i:s|m|d|ll|re|ve)\\b|\\b[ODLJ]'|\\b(?:[A-Z]\\.)+[A-Z]\\b)[^" ~ letter ~ ']*|[^' ~ letter ~ '+#][^' ~ letter ~ ']+|[^' ~ letter ~ '+# &_-]', ' '
    )])) -%}
    {%- if wording.counts_parts -%}
        {#- `concat`, because DuckDB 1.4 joins an empty list to null. -#}
        {%- do stages.append("concat(so_far, replace(array_to_string(regexp_extract_all(so_far, '[^ -]+-[^ ]+'), ' '), '-', ' '), ' ')") -%}
    {%- endif -%}
    {%- if wording.expressions -%}
        {#- Twice, since neighbouring expressions share a space. Each is then taken out whole. -#}
        {%- set found = '(?i) (' ~ wording.expressions | map('replace', '+', '\\+') | map('replace', ' ', '[ -]') | join('|') ~ ') ' -%}
        {%- do stages.append(sortyard._replaced('so_far', [(found, ' <\\1> '), (found, ' <\\1> ')])) -%}
        {%- set joined = "list_transform(regexp_extract_all(so_far, '<([^>]*)', 1), lambda words: replace(words, '-', ' '))" -%}
        {%- do stages.append("string_split(regexp_replace(so_far, '<[^>]*>', '', 'g'), ' ') || " ~ joined) -%}
    {%- else -%}
        {%- do stages.append("string_split(so_far, ' ')") -%}
    {%- endif -%}
    {{ sortyard._staged(documents, stages, text) }}
{%- endmacro %}


{# Two characters or more, a capital that is no English word, such as the language R, or an emoji. #}
{% macro _is_term(piece) -%}
    (length({{ piece }}) >= 2 or ({{ piece }} between 'B' and 'Z' and {{ piece }} <> 'I') or {{ piece }} between '⌚' and '⭕' or {{ piece }} between '🌀' and '🫿')
{%- endmacro %}


{# What Unicode's case folding does beyond lower case, in the scripts of today. #}
{% macro _folded(text) -%}
    {%- set pairs = {'ß': 'ss', 'ẞ': 'SS', 'ς': 'σ', 'µ': 'μ', 'ﬁ': 'fi', 'ﬂ': 'fl', 'ﬀ': 'ff', '\u00ad': ''} -%}
    {{ 'replace(' * pairs | length }}nfc_normalize({{ text }})
    {%- for old, new in pairs.items() %}, '{{ old }}', '{{ new }}'){% endfor -%}
{%- endmacro %}


{#
    For scripts without spaces. In Japanese, a run of kanji or of katakana is a word, and so is a lone
    kanji with its ending. Elsewhere each character is doubled around a space, with its vowel signs, so
    that ABC falls apart into A, AB, BC and C.
#}
{% macro _with_word_breaks() -%}
    {%- set scripts = '\\p{Thai}\\p{Lao}\\p{Khmer}\\p{Myanmar}' -%}
    {%- set by_language -%}
        case
            when regexp_matches(so_far, '[\p{Hiragana}\p{Katakana}]') then {{ sortyard._replaced('so_far', [
                ('\\p{Han}{2,}|[\\p{Katakana}ー]+|\\p{Han}[^\\P{Hiragana}のにはをがでともへ]?', ' \\0 '),
                ('\\p{Hiragana}{2,}', ' \\0 '),
            ]) }}
            else {{ sortyard._replaced('so_far', [('\\p{Han}+', ' \\0 '), ('\\p{Han}', '\\0 \\0')]) }}
        end
    {%- endset -%}
    {{ sortyard._replaced(by_language, [
        ('[' ~ scripts ~ ']+', ' \\0 '), ('[เ-ไເ-ໄ]?[' ~ scripts ~ ']\\pM*[ะาำະາຳ]?', '\\0 \\0'),
    ]) }}
{%- endmacro %}


{# Python reads text through these queries, over a table `given`, so that it has no second definition. #}
{% macro _store_text_queries() -%}
    {%- set pieces = sortyard._term_pieces('given', {}) -%}
    create or replace table sortyard_meta.text_queries as
    select
        {{ sortyard.literal(sortyard.clean_texts('given', {'clean': true})) }} as cleaned,
        {{ sortyard.literal('select document_id, so_far from ' ~ pieces) }} as pieces;
{%- endmacro %}
