"""What the console offers is what the macros then allow."""

from support.project import rule

from dqrun._console.snapshot import read_batch
from dqrun._workspace import open_workspace


def test_a_rule_that_nobody_may_override_is_not_offered_as_the_new_normal(duckdb_project):
    project = duckdb_project
    project.rules(rule("schema_change"), rule("schema_change", policy="NEVER"), source="t")
    for columns in ("id integer", "id integer, added text"):
        project.table("t", columns, [])
        batch_id = project.dqrun("check", "t", "main.t", "--json").batch["batch_id"]
    with open_workspace("serve", {"project_dir": project.path}) as workspace:
        (offer,) = read_batch(workspace, batch_id, values=True)[1].offers
    assert "Nobody may" in project.dqrun("accept", batch_id, "--rule", 2, "--reason", "agreed").text
    assert (offer.name, list(offer.choices)) == ("accept", ["1"])
