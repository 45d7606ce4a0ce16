{#- PostgreSQL neither retypes a column that a view reads nor keeps the views of a table that is swapped. So they are
    dropped and made again, in the same transaction. -#}

{% macro postgres__dq_change_columns(relation, added, dropped, retyped) %}
    {% set views = dqrun._postgres_views_on(relation, dropped + retyped) if dropped or retyped else [] %}
    {% set statements = [] %}
    {% for view in views | reverse %}{% do statements.append('drop ' ~ view.kind ~ ' ' ~ view.name) %}{% endfor %}
    {% do statements.extend(dqrun.default__dq_change_columns(relation, added, dropped, retyped).statements) %}
    {% do statements.extend(views | map(attribute='definition')) %}
    {% set error = dqrun._sql_errors([statements | join(';\n')])[0] %}
    {% if not error %}{{ return({}) }}{% endif %}
    {% do dqrun._execute('rollback; begin') %}
    {{ return({'obstacle': error
        ~ (', with the views ' ~ views | map(attribute='name') | join(', ') if views else '')}) }}
{% endmacro %}

{% macro postgres__dq_rebuild_model(relation, existing, select) %}
    {#- dbt takes its own views to be gone with the table, and builds them in their turn. -#}
    {% set views = [] %}
    {% for view in (dqrun._postgres_views_on(existing) if existing else [])
        if not (dqrun._resolve_relation(view.path) or {}).get('node') %}
        {% do views.append(view) %}
    {% endfor %}
    {% do dqrun.default__dq_rebuild_model(relation, existing, select) %}
    {% set errors = dqrun._sql_errors(views | map(attribute='definition') | list) if views else [] %}
    {% for view, error in zip(views, errors) if error %}
        {% do log(dqrun._printable_lines('The ' ~ view.kind ~ ' ' ~ view.name ~ ' went with the old table of '
            ~ model.name ~ ', and could not be made again: ' ~ error ~ '. It was:\n' ~ view.definition), info=true) %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{#- [{name, path, kind, definition}] of the views that read a table, or some of its columns, and of those that read
    them, in an order in which they can be made. A definition has the view's owner, grants, comments and the like. -#}
{% macro _postgres_views_on(relation, columns=[]) %}
    {% set sql %}
        with recursive reads as (
            select distinct ev_class as reader, refobjid as source, attname
            from pg_depend
            join pg_rewrite on pg_rewrite.oid = objid and classid = 'pg_rewrite'::regclass and rulename = '_RETURN'
            left join pg_attribute on attrelid = refobjid and attnum = refobjsubid
            where refclassid = 'pg_class'::regclass and ev_class <> refobjid
        ),
        readers as (
            select reader, 1 as depth from reads
            where source = {{ dqrun._postgres_oid(relation) }}
                {{ 'and ' ~ dqrun._in_list('attname', columns | map(attribute='name') | list) if columns }}
            union
            select reads.reader, depth + 1 from readers join reads on reads.source = readers.reader where depth < 100
        ),
        views as (
            select pg_class.*, depth, format('%I.%I', nspname, relname) as name, nspname || '.' || relname as path,
                case relkind when 'm' then 'materialized view' else 'view' end as kind
            from (select reader, max(depth) as depth from readers group by reader) as deepest
            join pg_class on pg_class.oid = reader
            join pg_namespace on pg_namespace.oid = relnamespace
            where relpersistence <> 't'
        )
        select name, path, kind, concat_ws(E';\n',
            format('create %s %s %s as %s %s', kind, name, 'with (' || array_to_string(reloptions, ', ') || ')',
                rtrim(pg_get_viewdef(views.oid), ';'), case when not relispopulated then 'with no data' end),
            format('comment on %s %s is %L', kind, name, obj_description(views.oid, 'pg_class')),
            (
                select string_agg(format('comment on column %s.%I is %L', name, attname, description), '; ')
                from pg_description join pg_attribute on attrelid = objoid and attnum = objsubid
                where objoid = views.oid and classoid = 'pg_class'::regclass
            ),
            (select string_agg(pg_get_indexdef(indexrelid), '; ') from pg_index where indrelid = views.oid),
            (select string_agg(pg_get_triggerdef(oid), '; ') from pg_trigger where tgrelid = views.oid),
            (
                select string_agg(pg_get_ruledef(oid), ' ') from pg_rewrite
                where ev_class = views.oid and rulename <> '_RETURN'
            ),
            {#- Default privileges must not open a view to more roles than could read it before. #}
            (
                select string_agg(distinct format('revoke all on %s from %s', name,
                    {{ dqrun._postgres_grantee() }}), '; ')
                from pg_default_acl, aclexplode(defaclacl)
                where defaclobjtype = 'r'
            ),
            format('alter %s %s owner to %s', kind, name, relowner::regrole),
            (
                select string_agg(format('grant %s %s on %s to %s %s', privilege_type, columns, name,
                    {{ dqrun._postgres_grantee() }}, case when is_grantable then 'with grant option' end), '; ')
                from (
                    select coalesce(relacl, acldefault('r', relowner)) as acl, null as columns
                    union all
                    select attacl, format('(%I)', attname) from pg_attribute where attrelid = views.oid
                ) as lists, aclexplode(acl)
            )
        ) as definition
        from views
        order by depth, name
    {% endset %}
    {% set views = dqrun._query(sql) %}
    {% if views %}
        {#- Two builds that each make a view on both their tables would deadlock. The one that waited reads again. -#}
        {% do dqrun._execute("select pg_advisory_xact_lock(hashtextextended('dqrun views', 0))") %}
    {% endif %}
    {{ return(dqrun._query(sql) if views else []) }}
{% endmacro %}

{% macro _postgres_grantee() %}
    {{ return("case grantee when 0 then 'public' else grantee::regrole::text end") }}
{% endmacro %}
