"""What --quick leaves out, so that CI keeps within its time. Most are repeats of a test that runs in another place.

Each is a regex, which is looked for in a test's id. A place is an engine, or a dbt other than 1.11.
"""

import re

_LONG_ON_ANY_SERVER = ["lost_connection", "test_clients", "test_retail_orders", "test_sets"]
_LEFT_OUT = {
    "duckdb": ["live_the_week"],
    "postgres": [
        *("test_consumer_install", "test_installed", "test_by_config", "test_same_as_dbt"),
        *("test_entities", "test_expectations", "test_rules_from_a_model"),
    ],
    "spark": [*_LONG_ON_ANY_SERVER, r"test_closed_gate.*\[spark", "test_rules_from_a_model", "test_entities"],
    "thrift": ["test_invoice_case"],
    "trino": [*_LONG_ON_ANY_SERVER, "test_rules_from_a_model", "test_by_config", "test_repairs", "test_entities"],
    "snowflake": ["test_clients", "test_rules_from_a_model", "test_retail_orders"],
    "bigquery": [*_LONG_ON_ANY_SERVER, "test_rules_from_a_model", "test_repairs", "test_entities"],
    "dbt2": ["test_clients", "test_init", "test_changed_types", "test_dbt_commands", "test_targets", "test_a_broken"],
    # Of tests that have no engine: all but one way of installing, and of striking a run that uses a store.
    None: [
        *(r"test_installed.*\[git", r"test_beside.*\[dbt 1.11", "test_a_consumer_parses_on_2"),
        *("stores/test_exactly_once.*(files_stay|request_lost)", r"stores/test_feeds.*stewards.*\[sftp"),
        *(r"stores/test_transfers.*cut_at_any_request.*-cut\]", "test_no_transaction_idles"),
    ],
}
# Here the slow tests are left out, but for these.
_SLOW_BUT_KEPT = {
    "duckdb": [
        *("test_exactly_once", "test_consumer_install", "test_installed", "test_upgrade"),
        *("test_selftest", "test_large_tables"),
    ],
    "dbt1.12": [
        *("test_entities", "test_expectations", "test_every_check_and_step"),
        *("test_runner_beside_dbt", "test_rule_seeds", "gates/test_stage"),
    ],
}


def is_left_out(item, place):
    def matches(patterns):
        return any(re.search(pattern, item.nodeid) for pattern in patterns)

    if place in _SLOW_BUT_KEPT and item.get_closest_marker("slow"):
        return not matches(_SLOW_BUT_KEPT[place])
    return matches(_LEFT_OUT.get(place, []))
