{#- PostgreSQL refuses to change the type of a column that a view reads. So the views are dropped, and made again
    with their options, comments, grants and owners, all in one transaction. -#}
{% macro _alter_under_views(relation, change) %}
    {% set sql %}
        with recursive readers (oid, depth) as (
            select cast(cast({{ dqrun.literal(relation) }} as regclass) as oid), 0
            union
            select ev_class, depth + 1
            from readers
            join pg_depend on refobjid = readers.oid and classid = cast('pg_rewrite' as regclass)
            join pg_rewrite on pg_rewrite.oid = objid and ev_class <> readers.oid
        )
        select
            format('drop view %s', name) as removal,
            concat_ws('; ',
                format('create view %s %s as %s',
                    name, 'with (' || array_to_string(reloptions, ', ') || ')', rtrim(pg_get_viewdef(oid), ';')),
                format('comment on view %s is %L', name, obj_description(oid, 'pg_class')),
                (
                    select string_agg(format('grant %s on %s to %s', privilege_type, name,
                        case grantee when 0 then 'public' else cast(cast(grantee as regrole) as text) end), '; ')
                    from aclexplode(relacl)
                ),
                format('alter view %s owner to %s', name, cast(relowner as regrole))
            ) as creation
        from (select oid, cast(oid as regclass) as name, max(depth) as depth from readers group by oid) as views
        join pg_class using (oid)
        where relkind = 'v'
        order by depth
    {% endset %}
    {% set views = dqrun._query(sql) %}
    {% for view in views | reverse %}{% do dqrun._execute(view.removal) %}{% endfor %}
    {% do dqrun._execute('alter table ' ~ relation ~ ' ' ~ change) %}
    {% for view in views %}{% do dqrun._execute(view.creation) %}{% endfor %}
{% endmacro %}
