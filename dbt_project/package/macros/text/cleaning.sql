{#
    Cleaning is plain SQL, with no HTML or e-mail parser, because the stored macros must do the same
    in any client. Each stage is an expression of `so_far` behind a quick check, so prose passes through.

    Time stays linear as long as no pattern can scan far ahead and then settle for a short match. So
    whatever may be left unclosed has a pattern to itself.
#}
{% macro _markup_stages() -%}
    {%- set blocks = 'p|div|br|hr|tr|li|ul|ol|h[1-6]|table|blockquote|pre|body|html|head|section|article|header|footer' -%}
    {%- set inline = 'a|b|i|u|s|em|strong|span|font|img|td|th|tbody|thead|tfoot|col|colgroup|caption|dl|dt|dd|code|tt|kbd|sub|sup'
        ~ '|small|big|center|strike|del|ins|mark|abbr|cite|wbr|meta|link|title|figure|figcaption|label|input|button|form|iframe'
        ~ '|nav|main|nowiki|references|[ovw]:\\w+' -%}
    {%- set attributes = '(?:\\s[^<>]*)?/?>' -%}
    {{ return([
        sortyard._stage(['&'], [], sortyard._without_entities()),
        sortyard._stage(['<'], [
            ('(?s)<!--.*?-->', ' '),
            ('(?is)<(?:style|script|head)(?:\\s[^<>]*)?>(?:[^<]|<[^/]|</[^sh]|</s[^tc]|</h[^e])*</(?:style|script|head)>', ' '),
            ('(?i)<(?:ref)(?:\\s[^<>]*/>|(?:\\s[^<>]*)?>[^<]*</ref>|\\s[^<>\\n}]*(?:\\}\\}|>)?)', ' '),
            ('(?is)(\\pL.?.?(?:<[^<>]*>|\\s)*)<(?:div[^<>]*gmail_quote|blockquote[^<>]*type=.?cite).*', '\\1'),
            ('(?i)</?(?:' ~ blocks ~ ')' ~ attributes, '\n'),
            ('(?i)</?(?:b|i|u|em|strong)>', ''),
            ('(?i)</?(?:' ~ inline ~ ')' ~ attributes ~ '|<[!?](?:doctype|xml)[^<>]*>', ' '),
        ]),
        sortyard._stage(['{', '[', '|', '1. ', '2. ', '3. '], [
            ('(?i)\\{\\{(?:[^{}|]*\\||cit|plot|expand|[a-z ]*dash)[^{}]*\\}\\}|\\|\\s?(?:publisher|work|accessdate|date|title|url|author)\\s?=[^|{}\\n]*', ' '),
            ('(?i)\\{(?:code|noformat|quote|color|panel|anchor|expand|toc)(?::[^{}\\n]*)?\\}|(?m:^(?:h[1-6]|bq)\\. )', ' '),
            ('(?i)\\[(?:[~^]|cid:|image:|\\[(?:file|image|category):)[^\\[\\]\\n]*\\]+|\\[/?(?:b|i|u|url|img|quote|code|color|size)(?:=[^\\[\\]]*)?\\]', ' '),
            ('\\[\\[[^\\[\\]|]*\\|', ' '),
        ]),
        sortyard._stage(['!'], [('(?i)![^\\s!|]+\\.(?:png|jpe?g|gif)(?:\\|[^!\\n]*)?!', ' ')]),
        sortyard._stage(['://', 'www.', '@'], [
            ('(?i)(?:(?:https?|ftp)://|\\bwww\\.|mailto:)[!#-;=?-Z_a-z~]*|[\\w.+-]+@[\\w-]+(?:\\.[\\w-]+)*\\.[a-z]{2,}', ' '),
        ]),
        sortyard._stage(['\n', 'wrote:', 'Sent from'], sortyard._correspondence(), keeps_something=true),
    ]) }}
{%- endmacro %}


{# Quoted replies, signatures and legal footers. What a corpus repeats besides is learned from it. #}
{% macro _correspondence() -%}
    {%- set wrote = '\\b(?:On|Am|Le|El|Il|Op|Em) [^\\n\\d]{0,30}\\d[^\\n]{3,120}(?:\\n[^\\n]{0,60})?(?:wrote|écrit ?|escribió|scritto|escreveu|(?:schrieb|schreef) [^\\n:]{1,60}):' -%}
    {%- set closing = '(?i:(?:kind |best |warm |many )?(?:regards|thanks)|thank you|thanks in advance|best(?: wishes)?|cheers'
        ~ '|(?:yours )?(?:sincerely|faithfully)|mit freundlichen grü(?:ß|ss)en|(?:viele|beste|liebe) grü(?:ß|ss)e|cordialement|saludos|atentamente)' -%}
    {#- A line of a signature is short, and is no sentence: most of its words are not in lower case. -#}
    {%- set word = '[^\\s\\p{Ll}]\\S*' -%}
    {%- set line = word ~ '(?:[ \\t]+(?:(?:of|and|at|for|de|van|von) )?' ~ word ~ ')*[ \\t]*(?:\\n+|$)' -%}
    {{ return([
        ('\\r\\n?', '\n'),
        ('(?i)-* ?(?:begin )?forwarded message:? ?-*\\n+(?:(?:from|date|sent|subject|to|cc):[^\\n]*\\n)*', '\n'),
        (wrote ~ '\\s*(?:\\n>[^\\n]*)+', '\n'),
        ('(?m)^[ \\t]*>[^\\n]*(?:\\n[ \\t]*>[^\\n]*)*', ''),
        ('(?:' ~ wrote ~ '|(?i:-- ?original message ?--)|\\n(?:From|Von|De) ?:[^\\n]*\\n+(?:Sent|Date|Gesendet|Envoyé|Enviado) ?:|\\n-- \\n)(?s:.*)', ''),
        ('(?i)\\bThis (?:e-?mail|message|communication)\\b[^\\n.]{0,80}\\b(?:confidential|privileged|intended (?:only|solely))[^\\n]*(?:\\n[^\\n]+)*', ''),
        ('(?m)\\bSent from my (?:iPhone|iPad|Android|Galaxy|Samsung|BlackBerry|phone|mobile)[\\w ]{0,25}$|^Get Outlook for \\w+', ''),
        ('\\n[ \\t]*' ~ closing ~ '[,.!]?(?:[ \\t]*\\n+|, |$)(?:[ \\t]*' ~ line ~ ')*(?:\\n|$)', '\n'),
    ]) }}
{%- endmacro %}


{# Names come from Python's own table of entities. Escaped twice, as exports often are, is allowed for. #}
{% macro _without_entities() -%}
    {%- set entities = sortyard_entities() if sortyard_entities is defined else {} -%}
    {%- set name = "regexp_extract(piece, '^(#?\\w{1,8});', 1)" -%}
    {%- set number = "try_cast(replace(lower(substr(" ~ name ~ ", 2)), 'x', '0x') as integer)" -%}
    substr(array_to_string(list_transform(
        string_split('^' || replace(so_far, '&amp;', '&'), '&'),
        lambda piece, place: case when place = 1 then piece else coalesce(
            case
                when piece like '#%' and ({{ number }} between 9 and 55295 or {{ number }} between 57344 and 1114111) then chr({{ number }})
                else chr({{ sortyard._list(entities.values() | list, 'integer') }}[list_position({{ sortyard._list(entities, 'varchar') }}, {{ name }})])
            end || substr(piece, strpos(piece, ';') + 1),
            '&' || piece
        ) end
    ), ''), 2)
{%- endmacro %}


{# `replacements` are pairs of a pattern and what takes its place, applied if the text has one of `signs`. #}
{% macro _stage(signs, replacements, start='so_far', keeps_something=false) -%}
    {%- set changed = sortyard._replaced(start, replacements) -%}
    {%- if keeps_something -%}
        {%- set changed = "coalesce(list_filter([" ~ changed ~ "], lambda rest: regexp_matches(rest, '[\\pL\\pN]'))[1], so_far)" -%}
    {%- endif -%}
    {%- if signs -%}
        case
            when {% for sign in signs %}contains(so_far, {{ sortyard.literal(sign) }}){{ ' or ' if not loop.last }}{% endfor %}
                then {{ changed }}
            else so_far
        end
    {%- else -%}
        {{ changed }}
    {%- endif -%}
{%- endmacro %}


{% macro _replaced(text, replacements) -%}
    {{ 'regexp_replace(' * replacements | length }}{{ text }}
    {%- for pattern, replacement in replacements -%}
        , {{ sortyard.literal(pattern) }}, {{ sortyard.literal(replacement) }}, 'g')
    {%- endfor -%}
{%- endmacro %}


{# A subquery with `document_id, so_far`. A stored macro's parameter would hide a column `text`. #}
{% macro _staged(documents, stages, text='text') -%}
    {% for stage in stages | reverse %}(select document_id, {{ stage }} as so_far from {% endfor -%}
    (select document_id, {{ sortyard._limited(text) }} as so_far from {{ documents }}){{ ')' * stages | length }}
{%- endmacro %}


{% macro _cleaning_stages(wording) -%}
    {%- set stages = sortyard._markup_stages() if wording.clean else [] -%}
    {%- if wording.passages -%}
        {%- do stages.append(sortyard._stage([], [(wording.passages | join('|'), ' ')], keeps_something=true)) -%}
    {%- endif -%}
    {{ return(stages) }}
{%- endmacro %}


{# `document_id, text`, with the text as a model with this wording reads it. #}
{% macro clean_texts(documents, wording, text='text') -%}
    select document_id, so_far as text from {{ sortyard._staged(documents, sortyard._cleaning_stages(wording or {}), text) }}
{%- endmacro %}


{# How a model reads text, as a dict, from its fit or its wording step. Empty if it reads none. #}
{% macro wording(relation) -%}
    {% set table = sortyard._existing(relation) if relation else none %}
    {% set columns = sortyard._typed_columns(table) | map('first') | list if table else [] %}
    {% set order = ' order by fit_id desc limit 1' if 'fit_id' in columns %}
    {{ return((sortyard._read_once('select wording from ' ~ table ~ order) if 'wording' in columns else none) or {}) }}
{%- endmacro %}
