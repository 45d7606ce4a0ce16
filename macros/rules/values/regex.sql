{#- Rewrites a user's regex into the part of the language that every warehouse reads alike: classes become ASCII
    ranges, and what only some support is a fault. Returns the condition that all of `sql` matches. -#}
{% macro _matches_regex(rule, cell, sql) %}
    {% do dqrun._require_text_cell(rule, cell) %}
    {% set ignore_case = rule[cell].startswith('(?i)') %}
    {% set tokens = modules.re.findall(
        '(?s)\\\\x[0-9a-fA-F]{2}|\\\\u[0-9a-fA-F]{4}|\\\\.|\\[\\^?\\]?(?:\\[:\\w+:\\]|\\\\.|[^\\]\\\\])*\\]'
        ~ '|\\(\\?P?<\\w+>|\\(\\?.|(?:[*+?]|[{](?:[0-9]+,?[0-9]*|,[0-9]+)[}])\\??|.',
        rule[cell][4:] if ignore_case else rule[cell]
    ) %}
    {% set pattern, problems = [], [] %}
    {% set state = namespace(depth=0, can_repeat=false, copies=1) %}
    {#- For each open group, the most copies of anything that its counted repeats make. DuckDB allows 1,000. -#}
    {% set copies_in_group = [1] %}
    {% for token in tokens %}
        {% set repeats = token[0] in '*+?' or (token[0] == '{' and token | length > 1) %}
        {% if repeats %}
            {% set counts = modules.re.findall('[0-9]+', token) | map('int') | list %}
            {% if not state.can_repeat %}{% do problems.append(token ~ ' has nothing to repeat') %}{% endif %}
            {% if counts != counts | sort or counts | select('gt', 255) | list %}
                {% do problems.append(token ~ ' must count upwards, and to 255 at most') %}
            {% endif %}
            {% set state.copies = state.copies * (counts + [1]) | max %}
            {% if state.copies > 1000 %}{% do problems.append('counts inside one another multiply to more than 1,000') %}{% endif %}
            {% do copies_in_group.append([copies_in_group.pop(), state.copies] | max) %}
            {% do pattern.append(token.replace('{,', '{0,')) %}
        {% elif token[0] == '(' %}
            {% if token not in ('(', '(?:') and not dqrun._fullmatch('[(][?]P?<\\w+>', token) %}
                {% do problems.append(token ~ ' (look-around, or a flag other than a leading (?i)) does not work on every warehouse') %}
            {% endif %}
            {% set state.depth = state.depth + 1 %}
            {% do copies_in_group.append(1) %}
            {% do pattern.append('(?:') %}
        {% elif token == ')' %}
            {% if not state.depth %}{% do problems.append('a ) closes nothing') %}{% endif %}
            {% set state.depth = state.depth - 1 %}
            {% set state.copies = copies_in_group.pop() if copies_in_group[1:] else 1 %}
            {% do copies_in_group.append([copies_in_group.pop(), state.copies] | max) %}
            {% do pattern.append(token) %}
        {% elif token[0] == '[' %}
            {% do pattern.append(dqrun._regex_class(token, problems)) %}
        {% elif token[1:] and token[1:].lower() in 'dws' %}
            {% do pattern.append(dqrun._regex_class(('[^' if token != token.lower() else '[') ~ token.lower() ~ ']', problems)) %}
        {% else %}
            {% do pattern.append(token if token in '.|^$' else dqrun._regex_escape(dqrun._regex_character(token, problems))) %}
        {% endif %}
        {% if token != ')' %}{% set state.copies = 1 %}{% endif %}
        {% set state.can_repeat = not repeats and token[0] not in '(|^$' %}
    {% endfor %}
    {% if state.depth > 0 %}{% do problems.append('a ( is never closed') %}{% endif %}
    {% if problems %}
        {% do dqrun._fault(rule, cell, 'the regex ' ~ rule[cell] ~ ' is not usable: ' ~ problems[0] ~ '. Correct it.') %}
    {% endif %}
    {{ return(dqrun._matches(sql, pattern | join, ignore_case)) }}
{% endmacro %}

{% macro _regex_class(token, problems) %}
    {% if token in ('[\\s\\S]', '[\\S\\s]') %}{{ return('.') }}{% endif %}
    {% set named = {
        '\\d': '0-9', '\\w': 'A-Za-z0-9_', '\\s': ' \\t\\n\\r\\f', '[:digit:]': '0-9', '[:alpha:]': 'A-Za-z',
        '[:alnum:]': 'A-Za-z0-9', '[:upper:]': 'A-Z', '[:lower:]': 'a-z', '[:space:]': ' \\t\\n\\r\\f',
    } %}
    {% set opening = '[^' if token[1:2] == '^' else '[' %}
    {% set single = '(?:\\\\x[0-9a-fA-F]{2}|\\\\u[0-9a-fA-F]{4}|\\\\[^dws]|[^\\\\])' %}
    {% set members = [] %}
    {% for member in modules.re.findall(
        '(?s)\\[:\\w+:\\]|\\\\[dws]|' ~ single ~ '(?:-' ~ single ~ ')?', token[opening | length:-1]
    ) %}
        {% set parts = modules.re.match('(?s)(\\[:\\w+:\\]|\\\\[dws])|(' ~ single ~ ')(?:-(' ~ single ~ '))?', member) %}
        {% set name, first, last = parts.group(1), parts.group(2), parts.group(3) %}
        {% if name %}
            {% if name not in named %}{% do problems.append(name ~ ' does not work on every warehouse') %}{% endif %}
            {% do members.append(named.get(name, '')) %}
        {% else %}
            {% set low = dqrun._regex_character(first, problems) %}
            {% set high = dqrun._regex_character(last, problems) if last else low %}
            {% if high < low %}{% do problems.append('the range ' ~ first ~ '-' ~ last ~ ' runs backwards') %}{% endif %}
            {% do members.append(dqrun._regex_escape(low) ~ ('-' ~ dqrun._regex_escape(high) if last else '')) %}
        {% endif %}
    {% else %}
        {% do problems.append('a [ is never closed, or is empty') %}
    {% endfor %}
    {{ return(opening ~ members | join ~ ']') }}
{% endmacro %}

{#- The character that a token stands for. -#}
{% macro _regex_character(token, problems) %}
    {% if token[0] != '\\' %}{{ return(token) }}{% endif %}
    {% set code = token[2:] | int(base=16) if token | length > 2 else none %}
    {% if code and (code < 55296 or code > 57343) %}{{ return(fromjson('"\\u' ~ ('00' ~ token[2:])[-4:] ~ '"')) }}{% endif %}
    {% set controls = {'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f'} %}
    {% if token[1:] not in controls and dqrun._fullmatch('[A-Za-z0-9]*', token[1:]) %}
        {% do problems.append(token ~ ' does not mean the same on every warehouse') %}
    {% endif %}
    {{ return(controls.get(token[1:], token[1:])) }}
{% endmacro %}

{% macro _regex_escape(text) %}{{ return(modules.re.sub('([\\]\\[\\\\.^$|()*+?{}&-])', '\\\\\\1', text)) }}{% endmacro %}
