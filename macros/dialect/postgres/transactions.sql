{#- The session's lock only bridges the commit. The transaction's then ends with the build, however that ends, and also
    on a connection that is used again. -#}
{% macro postgres__dq_commit_holding(relation) %}
    {% set key = 'hashtextextended(' ~ dqrun.literal('dqrun gate ' ~ relation) ~ ', 0)' %}
    {% do dqrun._execute('select pg_advisory_lock(' ~ key ~ '); commit; begin; '
        ~ 'select pg_advisory_xact_lock(' ~ key ~ '); select pg_advisory_unlock(' ~ key ~ ')') %}
    {{ return(true) }}
{% endmacro %}
