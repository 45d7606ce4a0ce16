"""An outcome as JUnit XML: a suite for each batch, and a case for each rule."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dqrun._outcome import Batch, Outcome, RuleResult
from dqrun._wording import escaped, failures

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(outcome: Outcome) -> bytes:
    """Only what closes a gate is a failure, so the report is red exactly when the command's own verdict is."""
    suites = Element("testsuites", name="dqrun")
    suites.extend(_suite(batch) for batch in outcome.batches)
    if outcome.errors:
        suite = SubElement(suites, "testsuite", name="dqrun")
        for number, error in enumerate(outcome.errors, 1):
            _mark(SubElement(suite, "testcase", classname="dqrun", name=f"error {number}"), "error", error)
    if suites.find(".//testcase") is None:  # Jenkins fails a build whose report has no case.
        SubElement(SubElement(suites, "testsuite", name="dqrun"), "testcase", classname="dqrun", name="no rule to run")
    for group in (suites, *suites):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            group.set(total, str(len(group.findall(f".//{tag}"))))
    indent(suites)
    text = escaped(tostring(suites, encoding="unicode", xml_declaration=False), _NOT_IN_XML)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _suite(batch: Batch) -> Element:
    suite = Element("testsuite", name=f"{batch.data_source}: {batch.file_name or batch.table_name}")
    suite.set("timestamp", batch.started_at.removesuffix("Z"))
    properties = SubElement(suite, "properties")
    for name, value in (("batch_id", batch.batch_id), ("state", batch.state)):
        SubElement(properties, "property", name=name, value=value)
    # CI systems follow a case from build to build by these names, so the batch id is in neither.
    group = f"{batch.data_source}.{batch.table_name}"
    for rule in batch.rules:
        case = SubElement(suite, "testcase", classname=group, name=f"{rule.step} {rule.rule_id}: {rule.rule_name}")
        if rule.verdict != "P":
            _mark(case, "failure" if rule.blocking else "skipped", _word(rule, batch))
    is_closed = batch.is_held or batch.state == "FAILED"
    if batch.state == "ERROR" or (is_closed and not any(rule.blocking for rule in batch.rules)):
        text = "\n".join([f"Batch {batch.batch_id} is {batch.state}. {batch.reason}", *batch._next_steps.lines])
        _mark(SubElement(suite, "testcase", classname=group, name="gate"), "failure" if is_closed else "error", text)
    return suite


def _word(rule: RuleResult, batch: Batch) -> str:
    effect = "" if rule.blocking else ", overridden" if rule.verdict == "O" else ", which does not block"
    lines = [failures(rule.pass_count, rule.fail_count) + effect]
    lines += [f"{label}: {text}" for label, text in (("Expected", rule.expected), ("Actual", rule.actual)) if text]
    lines += [f"Row {each.row}: {'NULL' if each.value is None else each.value}" for each in rule.failing_rows]
    return "\n".join([*lines, *(batch._next_steps.lines if rule.blocking else [])])


def _mark(case: Element, tag: str, text: str) -> None:
    SubElement(case, tag, message=text.partition("\n")[0]).text = text
