"""What a warehouse will never allow is said at once, and a role needs grants but no ownership."""

import pytest
from feeds.orders import accept, deliver, landing, published, set_up, states


@pytest.mark.slow
def test_a_feed_that_postgres_cannot_store_is_refused_before_its_file_is_claimed(postgres_project):
    project = postgres_project

    def run(columns, value):
        set_up(project, columns={"id": "integer", "amount": "integer"} | columns)
        header = ",".join(["id", "amount", *columns]).rstrip("_")
        project.write("landing/1.csv", f"{header}\n1,1{f',{value}' * len(columns)}\n")
        return project.dqrun("run")

    assert "Spell it xmin_" in run({"xmin": "integer"}, 1).text
    assert "8,160 bytes" in run({f"c{number}": "integer" for number in range(1100)}, 1).text
    assert (states(project), landing(project)) == ([], ["1.csv"])

    # Only the values show that this one is too wide.
    refused = run({f"c{number}": "text" for number in range(400)}, "x" * 20)
    assert "does not allow this: row is too big" in refused.text
    assert states(project) == [("1.csv", "ERROR")]

    assert run({"xmin_": "integer"}, 7).status == 0
    assert project.sql("select xmin_ from main.orders") == [(7,)]


def test_a_narrower_table_does_not_round_a_feeds_values(project):
    set_up(project, columns={"id": "integer", "amount": "double"})
    project.table("orders", "id integer, amount real", [])
    deliver(project, "1.csv", "1,0.5")
    deliver(project, "2.csv", "2,0.123456789012")
    assert "would change values after they were checked" in project.dqrun("run").text
    assert (states(project), published(project)) == ([("1.csv", "PUBLISHED"), ("2.csv", "ERROR")], [(1, 0.5)])


@pytest.mark.parametrize("is_older", [False, True], ids=["current", "as 0.1.0 left it"])
@pytest.mark.slow
def test_a_second_role_with_grants_works_in_a_new_month(postgres_project, is_older):
    project = set_up(postgres_project)
    deliver(project, "1.csv", "1,10")
    deliver(project, "2.csv", "2,-2")
    held = project.dqrun("run", "--json", "--vars", "{dq_date: 2024-05-31}").json["batches"][1]
    if is_older:
        project.sql("drop table main_dq.dqrun_ledger_result_default, main_dq.dqrun_ledger_quarantine")
        project.sql("alter table main_dq.dqrun_ledger_batch rename column file_path to unused")
        project.sql("update main_dq.dqrun_ledger set format_version = 1")
    role = f"second_{int(is_older)}"
    project.sql(f"create role {role} login")
    project.sql(f"grant all on schema main, main_dq to {role}")
    project.sql(f"grant all on all tables in schema main, main_dq to {role}")
    project.edit("profiles.yml", "user: dqrun", f"user: {role}")

    resumed = project.dqrun("resume", accept(project, held))
    assert resumed.status == 0, resumed.text
    deliver(project, "3.csv", "3,30", "4,")
    ran = project.dqrun("run", "--json", "--vars", "{dq_date: 2024-06-01}")
    assert ran.status == 0, ran.text
    assert published(project) == [(1, 10), (2, -2), (3, 30)]
    assert project.sql(f"select count(*) from main_dq.dqrun_stage_{held['batch_id']}") == [(0,)]
    assert project.sql(
        "select table_row_identifier, system_partition_identifier from main_dq.data_quality_rule_results "
        f"where batch_id = '{ran.batch['batch_id']}' and pass_fail_override_code = 'F'"
    ) == [("4", "orders_202405" if is_older else "orders_202406")]

    project.sql(f"revoke insert on main.orders from {role}")
    deliver(project, "4.csv", "5,50")
    assert "does not allow this: permission denied for table orders" in project.dqrun("run").text

    project.edit("profiles.yml", f"user: {role}", "user: dqrun")
    deliver(project, "5.csv", "6,60")
    project.dqrun("run", "--vars", "{dq_date: 2024-06-02}")
    assert dict(states(project)[:4])["4.csv"] == "ERROR"
    assert published(project)[-1] == (6, 60)
    assert project.sql("select max(format_version) from main_dq.dqrun_ledger") == [(2,)]
