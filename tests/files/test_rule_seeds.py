import pytest

from dqrun._errors import DqrunError
from dqrun._files.rule_seeds import read_rule_seed

HEADER = "data_quality_rule_id,rule_name,check_value\n"
CLEAN = HEADER + "1,Joe's,007\n2,second,\n"
ROWS = [
    {"data_quality_rule_id": "1", "rule_name": "Joe's", "check_value": "007"},
    {"data_quality_rule_id": "2", "rule_name": "second", "check_value": None},
]


@pytest.fixture
def read_seed(tmp_path):
    def write_and_read(content, delimiter=None):
        path = tmp_path / "rules.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rule_seed(path, delimiter)

    return write_and_read


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (CLEAN, [2, 3]),
        ("\ufeff" + CLEAN.replace("\n", "\r\n").replace(",", ";"), [2, 3]),
        (CLEAN.replace("\n", "\r").replace(",", "\t"), [2, 3]),
        ("sep=;\n" + CLEAN.replace(",", ";"), [3, 4]),
        ('Our "rules,,\n\n' + CLEAN.replace("\n", ",,\n") + ",,,,\n", [4, 5]),
        (' Data Quality Rule ID , RULE_NAME,check value\n 1, "Joe\'s" ,007\n\n2,second', [2, 4]),
    ],
)
def test_resaved_seed_reads_like_the_clean_one(read_seed, content, lines):
    seed = read_seed(content)
    assert (seed.columns, seed.rows, seed.lines) == (list(ROWS[0]), ROWS, lines)


def test_cells_keep_their_exact_text(read_seed):
    sql = "x in (\n1, 2, 3\n) and \"y\" , '\\d{4}'"
    seed = read_seed(HEADER + '1,5" disk,"' + sql.replace('"', '""') + '"\n2,b,c\n')
    assert (seed.rows[0]["rule_name"], seed.rows[0]["check_value"], seed.lines) == ('5" disk', sql, [2, 5])


def test_declared_delimiter(read_seed):
    assert read_seed(CLEAN.replace(",", "~"), "~").rows == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: there is no header"),
        (HEADER + '1,"open,x\n2,b,c\n', "line 2: a quote opened here is not closed"),
        (HEADER + '1,"open,x\n2,b,"c"\n', "line 2: a quote opened here is not closed"),
        (HEADER + '1,"open,x\n2,b,c\n3,d",e\n', "line 2: a quote opened here swallows the rule on line 3"),
        (HEADER + '1,a,"b" > 0\n', "line 2: a quote"),
        (HEADER + "1,a,x in (1,2)\n", "line 2: cell 4"),
        (
            "data_quality_rule_id,rule_name,Rule Name\n",
            "line 1: the column rule_name is repeated, at positions 2 and 3",
        ),
        ("1,first,\n" + CLEAN, "line 1: this rule is above the header"),
        (CLEAN + "3,\0,\n", "line 4: there is a NUL"),
        (CLEAN.encode() + b"3,\x92,\n", "line 4: the byte 0x92 .* Save the file as UTF-8"),
    ],
)
def test_a_rule_is_never_lost(read_seed, content, message):
    with pytest.raises(DqrunError, match=f"rules.csv, {message}"):
        read_seed(content)
