"""--junit FILE."""

from xml.etree import ElementTree

from support.project import rule


def read(path):
    """The totals, and each case with what marks it."""
    root = ElementTree.parse(path).getroot()
    totals = [int(root.get(name)) for name in ("tests", "failures", "errors", "skipped")]
    return totals, [(case.get("name"), *(mark.tag for mark in case)) for case in root.iter("testcase")]


def test_only_what_closes_a_gate_fails_and_an_error_replaces_the_last_report(people):
    project = people()
    report = project.path / "reports/dq.xml"
    project.rules(
        rule("not_null", "id"),
        rule("in_set", "name", value="a", name="<known> & listed"),
        rule("row_count", min=5, type="PASSIVE"),
    )
    project.write("landing/a.csv", "id,name\n1,a\n2,]]>\x1b<é\n")
    held = project.dqrun("run", "--json", "--junit", "reports/dq.xml")
    names = ["POST_STAGE 1: rule 1", "POST_STAGE 2: <known> & listed", "POST_STAGE 3: rule 3"]
    assert held.status == 1
    assert read(report) == ([3, 1, 0, 1], [(names[0],), (names[1], "failure"), (names[2], "skipped")])
    failure = ElementTree.parse(report).find(".//failure")
    assert (failure.get("message"), "Row 2: ]]>\\x1b<é" in failure.text) == ("1 of 2 fail", True)

    project.dqrun("override", held.batch["batch_id"], "--rule", 2, "--reason", "agreed")
    project.dqrun("show", held.batch["batch_id"], "--junit", report)
    assert read(report)[1][-1] == ("gate", "failure")
    project.dqrun("resume", held.batch["batch_id"], "--junit", report)
    assert read(report)[0] == [3, 0, 0, 2]

    assert project.dqrun("check", "test", "main.missing", "--junit", report).status == 2
    assert read(report) == ([1, 0, 1, 0], [("error 1", "error")])


def test_a_run_with_nothing_to_do_has_a_case(people):
    project = people()
    project.rules(rule("not_null", "id"))
    (project.path / "landing").mkdir()
    assert project.dqrun("run", "--junit", "dq.xml").status == 0
    assert read(project.path / "dq.xml") == ([1, 0, 0, 0], [("no rule to run",)])


def test_a_wrong_path_stops_the_run_before_it_takes_a_file(people):
    project = people()
    waiting = project.write("landing/a.csv", "id,name\n1,a\n")
    result = project.dqrun("run", "--junit", "landing")
    assert (result.status, "Give --junit another path" in result.err, waiting.exists()) == (2, True, True)
