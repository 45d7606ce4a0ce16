import gzip
import subprocess
import sys
from datetime import date

import pytest

from dqrun._config.layout import FileLayout
from dqrun._errors import DqrunError
from dqrun._files.delivery import read_delivery

DAY = date(2024, 1, 2)
ROWS = [(1, "x", DAY), (2, "y z", None)]
CLEAN = "a,b,c\n1,x,2024-01-02\n2,y z,\n"


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in ";\t|"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip("\n"),
        CLEAN + "\x1a",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("a,b,c", "a,b,c,"),
        CLEAN.replace(",", ", "),
        'a, b, c\n1, "x", 2024-01-02\n2, "y z" ,\n',
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Supplier's \"daily report,,\n\n,,\n" + CLEAN,
        "\n" * 500 + CLEAN,
        " C ,B,A\n2024-01-02,x,1\n,y z,2\n",
        ",a,b,c\n,1,x,2024-01-02\n,2,y z,\n",
        '"a","b","c"\n"1","x","2024-01-02"\n"","",""\n"2","y z",""\n',
    ],
)
def test_resaved_file_reads_like_the_clean_one(read, content):
    result = read(content)
    assert (result.rows, result.received) == (ROWS, 2)


def test_header_names_match_whatever_their_spacing(read):
    assert read("invoice id,TOTAL-DUE\n1,2\n", {"InvoiceId": "integer", "total_due": "integer"}).rows == [(1, 2)]
    assert read("ab,a_b\n1,2\n", {"a_b": "integer", "ab": "integer"}).rows == [(2, 1)]


@pytest.mark.parametrize(
    ("content", "settings", "phrases"),
    [
        (CLEAN, {"delimiter": "|"}, ["separated by ','", "format.delimiter"]),
        ("1,x,2024-01-02\n" + CLEAN, {}, ["Line 1 ", "above the header", "skip_lines: 1"]),
        ("1,x|y,|\n", {"header": False}, ["format.delimiter"]),
        ("\n \n", {}, ["empty"]),
        (CLEAN.encode("utf-16"), {}, ["Line 1 ", "utf-16"]),
        (CLEAN.encode("utf-16-le"), {}, ["NUL", "utf-16"]),
        (CLEAN.encode("utf-16")[:-1], {"encoding": "utf-16"}, ["Line 3 "]),
        (CLEAN + '3,"x\n4,y,\n', {"line_breaks_in_fields": True}, ["Line 4 ", "does not close"]),
        (CLEAN + '3,"x\n4,y,\n5,"z",\n', {"line_breaks_in_fields": True}, ["Line 4 ", "line 6"]),
        (CLEAN + '3,"x\ny",\n', {}, ["Line 4 ", "line_breaks_in_fields"]),
    ],
)
def test_fault_names_its_cause(read, content, settings, phrases):
    fault = read(content, **settings).fault
    assert [phrase for phrase in phrases if phrase not in fault] == []


def test_no_header(read):
    result = read("made 2024\n1;x;2024-01-02\n2;y z;\n", header=False, skip_lines=1)
    assert (result.rows, result.lines) == (ROWS, [2, 3])


def test_lines_are_counted_through_fields_with_line_breaks(read):
    result = read('a,b,c\n1,"x\r\n\n,,\ny",\n\nbad,"p\nq",\n3,5" disk,\n', line_breaks_in_fields=True)
    assert (result.rows, result.lines) == ([(1, "x\r\n\n,,\ny", None), (3, '5" disk', None)], [2, 9])
    assert [(r["line_number"], r["original_text"]) for r in result.rejects] == [(7, 'bad,"p\nq",')]


def test_quotes_are_never_dropped_from_a_value(read):
    content = 'a,b,c\n1,"Big" disk,\n'
    assert "closing quote" in read(content).reasons[2]
    assert read(content, quote=False).rows == [(1, '"Big" disk', None)]


def test_records_that_do_not_fit_the_header(read):
    result = read('p,q,\n1,2,3\np,q,\n"1,2"\n1,2,,\n1,2\n', {"p": "text", "q": "text"})
    assert result.rows == [("1", "2")]
    assert result.reasons == {
        2: "has a value in field 3, which has no name in the header",
        3: "is a header line, not a record",
        4: "has 1 field, expected 2",
        5: "has 4 fields, expected 2",
    }


def test_one_column_with_decimal_commas(read):
    assert read("n\n1,5\n", {"n": "double"}, decimal=",").rows == [(1.5,)]


def test_limits(read):
    assert "Line 2 is longer than the limit of 16 MB" in read("a,b,c\n" + "x" * (21 << 20)).fault
    assert "limit of 20,000 fields" in read("x," * 30_000).fault
    packed = gzip.compress(b"a,b,c\n") + gzip.compress(b"1," + b"x" * (1 << 20) + b",\n") * 100
    assert "max_unpacked_mb" in read(packed, name="data.gz").fault
    assert "limit of 1 MB" in read(packed, name="data.gz", max_unpacked_mb=1).fault


def test_a_file_of_many_blocks_reports_progress_and_keeps_its_order(tmp_path):
    path, count = tmp_path / "big.csv", 400_000
    path.write_text("a,b\n" + "".join(f"{n if n % 1000 else 'x'},some words of text\n" for n in range(2, count + 2)))
    progress = []
    layout = FileLayout(columns={"a": "integer", "b": "text"})
    delivery = read_delivery(path, layout, tmp_path, lambda done, total: progress.append((done, total)))
    rows = delivery.rows().read_all()
    assert rows["a"].to_pylist() == rows["_dq_line"].to_pylist() == [n for n in range(2, count + 2) if n % 1000]
    assert delivery.rejects().read_all()["line_number"].to_pylist() == list(range(1000, count + 1, 1000))
    assert len(progress) > 1 and progress == sorted(progress) and progress[-1] == (path.stat().st_size,) * 2


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(DqrunError, match="Cannot read"):
        read_delivery(tmp_path / "gone.csv", FileLayout(columns={"a": "text"}), tmp_path)


def test_settings_seeds_and_hashes_need_no_heavy_import():
    script = (
        "import sys, dqrun._config.layout, dqrun._files.rule_seeds; from dqrun._files.source import file_hash; "
        "print({'pyarrow', 'duckdb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
