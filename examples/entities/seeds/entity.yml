seeds:
  - name: entity
    config:
      column_types:
        general_id: &text "{{ 'string' if target.type == 'spark' else 'text' }}"
        name: *text
        code: *text
        addr_desc: *text
        ultimate_parent_id: *text
        parent_id: *text
