import pytest

from dqrun._config.layout import FileLayout
from dqrun._errors import DqrunError
from dqrun._files import patterns, source
from dqrun._files.control import read_control_file

TRAILER = {"trailer": [r"Records: (?P<Rows>\d+)", "-+", r'Sum "due, net: (?P<Sum>[\d.]+)(?P<Unit> EUR)?']}
BODY = "a,b,c\n1,x,\n2,y,\n"
CLOSING = 'Records: 2\n\n-----\nSum "due, net: 3.50\n'


@pytest.fixture
def read_control(tmp_path):
    def write_and_read(content, columns=None, **settings):
        path = tmp_path / "data.ctl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_control_file(path, FileLayout(columns=columns or {"a": "text"}, format=settings))

    return write_and_read


@pytest.mark.parametrize(
    "content",
    [
        *(f"File{d}Rows{d}Note\nin.dat{d}5{d}\n" for d in ",;\t|"),
        '\ufeff"File","Rows","Note"\r\n"in.dat","5",""\r\n\r\n',
        "sep=;\nControl totals;;;\n;;;\nFile ; Rows ; Note;\nin.dat ; 5 ; ;\n",
        "File=in.dat\nRows=5\nNote=",
        '# totals\r\n[control]\r\nFile = "in.dat"\r\n\r\n Rows = 5\r\nNote =\r\n',
    ],
)
def test_control_file_forms(read_control, content):
    assert [(f.name, f.text) for f in read_control(content)] == [("File", "in.dat"), ("Rows", "5"), ("Note", "")]


def test_a_single_field_keeps_its_commas(read_control):
    assert read_control("Rows\n1,234\n", thousands=",")[0].readings == {"#number": "1234"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("File,Rows\n", "0 rows"),
        ("File,Rows\na,1\nb,2\n", "2 rows"),
        ("File,Rows\na,1,234\n", "2 names but its row has 3"),
        ("File,Rows\na\n", "2 names but its row has 1"),
        ("Rows,rows\n1,2\n", "more than once"),
        ("Rows=1\nRows=2\n", "more than once"),
        ("Rows=1\nthe end\n", "not name=value"),
        ("a.dat,5\nb.dat,6\n", "no header"),
        ('File,Rows\na,"1\n', "quote"),
        (b"File,Rows\n\x92,1\n", "line 2: the byte 0x92"),
    ],
)
def test_control_file_errors(read_control, content, cause):
    with pytest.raises(DqrunError, match=cause):
        read_control(content)


def test_readings_follow_the_feeds_settings(read_control):
    columns = {"Day": {"type": "date", "format": "%d/%m/%Y"}, "At": "timestamp"}
    content = "Sum;Count;Last;Iso;Stamp;Name\n1.234,50;0005;03/04/2024;2024-04-03;2024-04-03T10:00:00+02:00;x\n"
    assert [field.readings for field in read_control(content, columns, decimal=",", thousands=".")] == [
        {"#number": "1234.50"},
        {"#number": "5"},
        {"day": "2024-04-03"},
        {"day": "2024-04-03", "at": "2024-04-03"},
        {"at": "2024-04-03 08:00:00"},
        {},
    ]


@pytest.mark.parametrize("block_bytes", [5, 1 << 20])
@pytest.mark.parametrize("closing", [CLOSING, CLOSING + "\n,,\n\x1a", CLOSING.replace("\n", ",,\r\n")])
def test_trailer_of_several_lines(read, monkeypatch, closing, block_bytes):
    monkeypatch.setattr(source, "BLOCK_BYTES", block_bytes)
    result = read(BODY + closing, control=TRAILER)
    assert (result.received, result.lines, result.control) == (2, [2, 3], {"Rows": "2", "Sum": "3.50", "Unit": ""})


@pytest.mark.parametrize("content", [BODY, BODY + "Records: 2\n", BODY + CLOSING + "3,z,\n", "a,b,c\n"])
def test_a_missing_trailer_is_a_fault(read, content):
    result = read(content, control=TRAILER)
    assert "trailer is missing" in result.fault and result.control == {}


def test_no_pattern_hangs_on_a_file_that_lacks_its_trailer(read, monkeypatch):
    content = "a,b,c\n1," + "word" * 2000 + ",2024-01-02\n"
    nested = r"(?P<Label>(\w+[ ,]?)+): (?P<Rows>\d+)"
    assert "trailer is missing" in read(content, control={"trailer": nested}).fault
    assert read(content + "Łódź rows: 1\n", control={"trailer": nested}).control == {"Label": "Łódź rows", "Rows": "1"}
    looking = "(?!#)" + nested
    assert read(content + "All: 1\n", control={"trailer": looking}).control == {"Label": "All", "Rows": "1"}
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.2)
    assert "without look-around" in read(content, control={"trailer": looking}).fault
