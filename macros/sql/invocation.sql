{#- What dbt is doing, and when, in forms that dbt 1 and 2 both have. The public macro flags() hides dbt's `flags`. -#}

{% macro _is_dbt_1() %}{{ return(dbt_version.startswith('1.')) }}{% endmacro %}

{% macro _command() %}{{ return(invocation_args_dict.get('which')) }}{% endmacro %}

{#- For one that takes no arguments. dbt 2 gives only the command line, where an argument's text could name it too. -#}
{% macro _is_operation(name) %}
    {% if dqrun._is_dbt_1() %}{{ return(invocation_args_dict.get('macro') == name) }}{% endif %}
    {% set command = invocation_args_dict.get('invocation_command') or '' %}
    {{ return(dqrun._command() == 'run-operation' and name in command.split() and '--args' not in command) }}
{% endmacro %}

{% macro _is_empty_run() %}{{ return(true if invocation_args_dict.get('empty') else false) }}{% endmacro %}

{#- Under --warn-error, or its options. Only for dbt 1. -#}
{% macro _may_stop_at_warning() %}
    {{ return(invocation_args_dict.get('warn_error')
        or (invocation_args_dict.get('warn_error_options') or {}).get('error')) }}
{% endmacro %}

{#- In UTC with no zone, as the ledger keeps time. -#}
{% macro _now() %}{{ return(dqrun._naive(modules.datetime.datetime.now(modules.pytz.utc))) }}{% endmacro %}

{% macro _naive(moment) %}
    {{ return(modules.datetime.datetime.fromisoformat(moment.isoformat().split('+')[0])) }}
{% endmacro %}
