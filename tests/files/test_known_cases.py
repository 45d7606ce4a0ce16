import pytest
from files.reported_files import CASES, COLUMNS


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_known_case(case, read, tmp_path):
    for name, content in case.neighbours.items():
        (tmp_path / name).write_bytes(content)
    result = read(case.content, COLUMNS, case.file_name, **case.format)
    assert [(*row, line) for row, line in zip(result.rows, result.lines, strict=True)] == case.rows
    assert [(r["line_number"], r["column_name"], r["data_value"]) for r in result.rejects] == case.rejects
    assert bool(result.fault) == bool(case.fault)
    for phrase in case.fault:
        assert phrase in result.fault
    if case.received is not None:
        assert result.received == case.received
