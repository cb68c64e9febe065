{#
    CTEs for `vocabulary`, ending in `stopped_terms`: the terms that are stop words, and the
    phrases that hold one. `stop_lists` has `language, term`.
#}
{% macro _stopped_terms(stop_words, stop_lists, detect_languages, phrases) -%}
    listed_words as (
        {%- if stop_lists %}
        select language, {{ sortyard._plain_word('term') }} as term from {{ stop_lists }}
        {%- else %}
        select '' as language, '' as term where false
        {%- endif %}
    ),

    languages as (
        {{ sortyard._detected_languages() if detect_languages else 'select language from listed_words' }}
    ),

    stop_words as (
        select term from listed_words where language in (select language from languages)
        {%- if stop_words %}
        union
        {{ sortyard._plain_words(stop_words) }}
        {%- endif %}
    ),

    stopped_terms as (
        select term
        from (
            select term, {{ sortyard._plain_word('cast(term as varchar)') }} as spelling from frequencies
        )
        where
            spelling in (select term from stop_words)
            {%- if phrases %}
            or split_part(spelling, ' ', 1) in (select term from stop_words)
            or split_part(spelling, ' ', 2) in (select term from stop_words)
            {%- endif %}
            {#- Character pairs that straddle a particle or an ending are the stop words here. #}
            or 'ja' in (select language from languages)
            and regexp_matches(spelling, '(^| )\p{Hiragana}|[のにはをがでともへ]( |$)')
            or 'zh' in (select language from languages)
            and regexp_matches(spelling, '[的了是在和我]')
    )
{%- endmacro %}


{#
    Each of up to 1,000 documents votes for the language whose list covers most of its words, and
    every language with one vote in twenty is used. Ties go to the corpus' leading language.
#}
{% macro _detected_languages() -%}
    with voters as (
        select document_id from (select distinct document_id from counted)
        order by md5({{ sortyard._key_text('document_id') }})
        limit 1000
    ),

    coverage as (
        select
            document_id,
            language,
            sum(term_count) as token_count,
            count(*) as word_count
        from counted inner join listed_words using (term)
        where document_id in (select document_id from voters)
        group by document_id, language
    ),

    votes as (
        select first(language order by token_count desc, corpus_count desc, language) as language
        from (select *, sum(token_count) over (partition by language) as corpus_count from coverage)
        where word_count >= 2
        group by document_id
    )

    select language from votes
    group by language
    having count(*) * 20 >= (select count(*) from voters)
{%- endmacro %}


{# A subquery with `language, term`. `lists` has each language's words, separated by spaces. #}
{% macro _stop_lists(languages, lists) -%}
    (
        select language, unnest(string_split(words, ' ')) as term
        from (values {% for code in languages %}('{{ code }}', {{ sortyard.literal(lists[code]) }}){{ ', ' if not loop.last }}{% endfor %}) as lists (language, words)
    )
{%- endmacro %}


{# A word as lists are matched with terms: however it is cased, also in Turkish. #}
{% macro _plain_word(word) -%}
    replace(replace(replace(lower({{ sortyard._folded(word) }}), 'ı', 'i'), '’', ''), 'n''t', 'nt')
{%- endmacro %}


{% macro _plain_words(words) -%}
    select {{ sortyard._plain_word('word') }} as term from unnest({{ sortyard._list(words, 'varchar') }}) as given (word)
{%- endmacro %}
