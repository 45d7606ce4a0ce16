{#- A user's regex is rewritten into the part of the language that every warehouse reads alike: classes become ASCII
    ranges, and what only some support is an error. -#}

{#- {condition, expected, errors}: that all of `sql` matches the rule's check_value. -#}
{% macro _matches_regex(rule, sql) %}
    {% set regex = rule.check_value %}
    {% set ignore_case = regex.startswith('(?i)') %}
    {% set escape = '\\\\x[0-9a-fA-F]{2}|\\\\u[0-9a-fA-F]{4}|\\\\.' %}
    {% set class = '\\[\\^?\\]?(?:\\[:\\w+:\\]|\\\\.|[^\\]\\\\])*\\]' %}
    {% set opening, repeat = '[(][?]P?<\\w+>|[(][?].', '(?:[*+?]|[{](?:[0-9]+,?[0-9]*|,[0-9]+)[}])[?]?' %}
    {% set tokens = modules.re.findall(
        '(?s)' ~ [escape, class, opening, repeat, '.'] | join('|'), regex[4:] if ignore_case else regex
    ) %}
    {% set parts = [] %}
    {% for token in tokens %}{% do parts.append(dqrun._regex_part(token, escape)) %}{% endfor %}
    {% set problems = parts | map(attribute='problem') | select | list or dqrun._regex_order_problems(tokens) %}
    {{ return({
        'condition': dqrun._matches(sql, parts | map(attribute='pattern') | join, ignore_case), 'expected': regex,
        'errors': dqrun._text_cell_errors(rule, 'check_value') + [
            ('check_value', 'the regex ' ~ regex ~ ' is not usable: ' ~ problems[0] ~ '. Correct it.') if problems
        ],
    }) }}
{% endmacro %}

{#- {pattern} for one token, or {problem}. -#}
{% macro _regex_part(token, escape) %}
    {% if token[0] == '(' %}
        {{ return({'pattern': '(?:'} if token in ('(', '(?:') or token[3:] else {'problem': token
            ~ ' (look-around, or a flag other than a leading (?i)) does not work on every warehouse'}) }}
    {% elif token[0] in ').|^$*+?' or (token[0] == '{' and token[1:]) %}
        {{ return({'pattern': token.replace('{,', '{0,')}) }}
    {% elif token[0] == '[' %}
        {{ return(dqrun._regex_class(token, escape)) }}
    {% elif token.lower() in ('\\d', '\\w', '\\s') %}
        {{ return(dqrun._regex_class(('[' if token == token.lower() else '[^') ~ token.lower() ~ ']', escape)) }}
    {% endif %}
    {{ return(dqrun._regex_character(token)) }}
{% endmacro %}

{% macro _regex_class(token, escape) %}
    {% if token in ('[\\s\\S]', '[\\S\\s]') %}{{ return({'pattern': '.'}) }}{% endif %}
    {% set named = {
        '\\d': '0-9', '\\w': 'A-Za-z0-9_', '\\s': ' \\t\\n\\r\\f', '[:digit:]': '0-9', '[:alpha:]': 'A-Za-z',
        '[:alnum:]': 'A-Za-z0-9', '[:upper:]': 'A-Z', '[:lower:]': 'a-z', '[:space:]': ' \\t\\n\\r\\f',
    } %}
    {% set opening, members = '[^' if token[1:2] == '^' else '[', [] %}
    {% set single = '(?!\\\\[dws])(?:' ~ escape ~ '|.)' %}
    {% for member in modules.re.findall(
        '(?s)\\[:\\w+:\\]|\\\\[dws]|' ~ single ~ '(?:-' ~ single ~ ')?', token[opening | length:-1]
    ) %}
        {% if member in named %}
            {% do members.append(named[member]) %}
        {% elif member.startswith('[:') %}
            {{ return({'problem': member ~ ' does not work on every warehouse'}) }}
        {% else %}
            {% set ends = modules.re.findall('(?s)' ~ single, member) %}
            {% set low, high = dqrun._regex_character(ends[0]), dqrun._regex_character(ends[-1]) %}
            {% if low.problem or high.problem or high.character < low.character %}
                {{ return({'problem': low.problem or high.problem or 'the range ' ~ member ~ ' runs backwards'}) }}
            {% endif %}
            {% do members.append(low.pattern ~ ('-' ~ high.pattern if ends[1:] else '')) %}
        {% endif %}
    {% endfor %}
    {{ return({'pattern': opening ~ members | join ~ ']',
        'problem': 'a [ is never closed, or is empty' if not members}) }}
{% endmacro %}

{% macro _regex_character(token) %}
    {% set character = {'\\t': '\t', '\\n': '\n', '\\r': '\r', '\\f': '\f'}.get(token, token[-1]) %}
    {#- A code stands for a character unless it is 0 or half of a surrogate pair. -#}
    {% if token[2:] and not modules.re.match('(?i)..(?:0+|d[89a-f]..)$', token) %}
        {% set character = fromjson('"\\u' ~ ('00' ~ token[2:])[-4:] ~ '"') %}
    {% elif modules.re.match('\\\\(?:(?![tnrf])[A-Za-z0-9]|(?![\\s\\S]))', token) %}
        {{ return({'problem': token ~ ' does not mean the same on every warehouse'}) }}
    {% endif %}
    {{ return({'character': character, 'pattern': dqrun._regex_escape(character)}) }}
{% endmacro %}

{#- The first parenthesis or repeat that is out of place, in a list. `last.copies` is how often the counts inside the
    last item repeat anything, which DuckDB limits, or 0 where there is no item. `groups` has the most for each
    open group. -#}
{% macro _regex_order_problems(tokens) %}
    {% set groups, last = [1], namespace(copies=0) %}
    {% for token in tokens %}
        {% if token[0] in '*+?' or (token[0] == '{' and token[1:]) %}
            {% set counts = modules.re.findall('[0-9]+', token) | map('int') | list or [1] %}
            {% set copies = last.copies * [counts[-1], 1] | max %}
            {% if not copies %}{{ return([token ~ ' has nothing to repeat']) }}{% endif %}
            {% if counts[0] > counts[-1] or counts[-1] > 255 %}
                {{ return([token ~ ' must count upwards, and to 255 at most']) }}
            {% endif %}
            {% if copies > 1000 %}{{ return(['counts inside one another multiply to more than 1,000']) }}{% endif %}
            {% do groups.append([groups.pop(), copies] | max) %}
            {% set last.copies = 0 %}
        {% elif token == ')' %}
            {% if not groups[1:] %}{{ return(['a ) closes nothing']) }}{% endif %}
            {% set last.copies = groups.pop() %}
            {% do groups.append([groups.pop(), last.copies] | max) %}
        {% else %}
            {% do groups.append(1) if token[0] == '(' %}
            {% set last.copies = 0 if token[0] in '(|^$' else 1 %}
        {% endif %}
    {% endfor %}
    {{ return(['a ( is never closed'] if groups[1:] else []) }}
{% endmacro %}

{% macro _regex_escape(text) %}
    {{ return(modules.re.sub('([\\]\\[\\\\.^$|()*+?{}&-])', '\\\\\\1', text)) }}
{% endmacro %}
