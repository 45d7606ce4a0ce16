"""The shortcuts for a quick start rest on private names of dbt and mashumaro, and must do without them."""

import mashumaro.mixins.dict
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import TemplateCache
from mashumaro.core.meta.code.builder import CodeBuilder

from dqrun._warehouse.dbt_caches import caches_in
from dqrun._warehouse.quick_import import serializers_deferred


def test_a_name_that_dbt_lacks_costs_only_its_own_shortcut(monkeypatch, tmp_path):
    monkeypatch.delattr(TemplateCache, "get_node_template")
    original = BehaviorFlagRendered._default_source

    with caches_in(tmp_path):
        assert not hasattr(TemplateCache, "get_node_template")
        assert BehaviorFlagRendered._default_source is not original

    assert BehaviorFlagRendered._default_source is original


def test_mashumaro_is_left_alone_when_it_lacks_a_name(monkeypatch):
    monkeypatch.delattr(CodeBuilder, "get_pack_method_name")
    original = mashumaro.mixins.dict.compile_mixin_packer

    with serializers_deferred():
        assert mashumaro.mixins.dict.compile_mixin_packer is original
