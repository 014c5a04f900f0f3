import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import InputError, cross_check, cross_check_dice

DATA = Path(__file__).parents[1] / "data"
CLEAN = "T,G,probability\n15,1,0.14105299128\n20,2,2.6887e-11\n1,7,1\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table").write_bytes(text.encode(encoding))
        return tmp_path / "table"

    return save


def reading(path):
    report = cross_check(path, abs_tol=0)
    return report.checked, [(f.threshold, f.guides) for f in report.failures], report.max_abs_error


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", " ,  "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.partition("\n")[2],
        "# " + CLEAN.replace(",", " "),
        "My results, 2026\n\n" + CLEAN.replace("\n", "\n,,\n"),
        "Probability for T of 1 to 20\n" + CLEAN.replace(",", " "),
        'note,P,GUIDES,t\n"a, b",14.105299128%,1.0,15.0\n,2.6887E-11,2,20\nx,1,7,1\n',
        '"15","1","0,14105299128"\n"20","2","2,6887e-11"\n"1","7","1"\n',
        ".14105299128 15 1\n2.6887e-11 20 2\n1 1 7\n",
        "| T | G | P (%) |\n|---|---|--:|\n| 15 | 1 | 14.105299128 |\n|20|2|2.6887e-9|\n|1|7|100|",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_people_save_them(saved, text, encoding):
    assert reading(saved(text, encoding)) == reading(saved(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("T,G,p\n\n", "no rows"),
        ("15,1,1.0abc\n15,2,0.3\n", "line 1: '1.0abc' is not a number"),
        ("x,1,0.5\n15,2,0.3\n", "line 1: 'x' is not an integer"),
        (CLEAN + "15,2,0.5_0\n", "line 5: '0.5_0' is not a number"),
        (CLEAN + "15,2\n", "line 5: a number is missing"),
        (CLEAN + "see above\n", "line 5"),
        (CLEAN + "15.5,2,0.3\n", "line 5: '15.5' is not an integer"),
        (CLEAN + "25,2,0.3\n", "line 5: threshold must be"),
        (CLEAN + "15,2,0,27\n", "line 5: 4 cells where 3"),
        (CLEAN + '15,2,"0.27\n15,3,0.4\n', "line 5: .*quote"),
        (CLEAN + "15,2,1e999999999999\n", "line 5: .*exponent"),
        (CLEAN + "15,2,0." + "1" * 200_000, "line 5"),
        ("15,1,0.5\n" + CLEAN, "line 2"),
        ("15,1,0,14\n", "line 1: cannot tell"),
        ("T;G;p\n15;1.000;0,5\n", "line 2: .*thousands"),
        ("T,G,expected,actual\n15,1,0.1,0.2\n", "column=NAME"),
        ("PK\x03\x04", "as a workbook .*save it as CSV"),
        ('{"rows": 1}', "JSON must be"),
    ],
    ids=lambda text: text[-20:],
)
def test_unclear_files_name_the_line_and_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        cross_check(saved(text))


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*'TGp,;\t \n\n"#%.-/|+e\0', "15", "1", "0.5", "15,1,0.5\n", "roll"]))
)
def test_any_file_gives_a_report_or_our_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "soup"
    path.write_text("".join(pieces))
    for check in (cross_check, lambda table: cross_check_dice("d20", table)):
        try:
            report = check(path)
        except InputError:
            continue
        assert report.checked
        assert str(report)


def test_what_is_left_out_is_said(saved):
    path = saved("Title\nT,G,mine,theirs\n15,1,nan,0.141052991\n# done\n")
    assert not cross_check(path, column="mine").ok
    report = cross_check(path, column="Theirs")
    assert report.ok
    assert report.notes == (
        "Read as titles or comments, not rows: lines 1, 4.",
        "Columns not checked: 'mine'.",
    )


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Roll,Chance,At least,At most\n2,1/36,100%,2.78%\n7,16.67%,.583,7/12\n13,0,0,1\n", 9),
        ('"output 1",7,2.41,2,12\n#,%\n2,2.7778\n3,5.5556\n', 2),
        ("Outcome At least\n3 97,2 %\n12 2,7 %\n", 2),
        ("2;0,028\n11+;0,083\nTotal;1\n", 2),
    ],
)
def test_dice_tables(saved, text, count):
    report = cross_check_dice("2d6", saved(text), printed=True)
    assert (report.ok, report.checked) == (True, count)


def test_wrong_dice_tables(saved, cli):
    path = saved("1 1\n2 0.75\n3 0.5\n4 0.25\n")
    assert "'at-least'" in cross_check_dice("d4", path).diagnosis
    assert cli("audit", "--dice", "d4", "--table", path, "--kind", "at-least")[0] == 0
    report = cross_check_dice("d6!", saved("5,1/6\n6,1/6\n"))
    assert [failure.where for failure in report.failures] == ["6 (line 2)"]
    with pytest.raises(InputError, match=r"line 1: .*percent"):
        cross_check_dice("d4", saved("1,25.0\n"))


@pytest.mark.parametrize("form", ["csv", "json", "cases"])
def test_exports_read_back_and_are_not_overwritten(cli, tmp_path, form):
    words = ["table", "-T", "1,90-100", "-G", "0-2", "--sides", 100, "--format", form]
    assert cli(*words, "--output", tmp_path / "out")[0] == 0
    assert cli(*words, "--digits", 2, "--output", tmp_path / "out")[0] == 2
    report = cross_check(tmp_path / "out", sides=100, rel_tol="1e-19")
    assert (report.ok, report.checked) == (True, 36)
    assert cli(*words, "--digits", 2, "--output", tmp_path / "out", "--force")[0] == 0
    assert not cross_check(tmp_path / "out", sides=100, rel_tol="1e-19").ok
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_failed_export_loses_nothing(cli, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("table", "--format", "cases", "--output", tmp_path, "--force")[0] == 2

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("exactdelina.Real.digits", interrupt)
    assert cli("table", "--output", tmp_path / "notes.txt", "--force")[0] == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["table_v1.csv", "table_v1.json"])
def test_tables_of_format_version_1_still_open(cli, name):
    result = json.loads(cli("audit", "--table", DATA / name, "--printed", "--json")[1])
    assert (result["checked"], result["failed"]) == (4, 0)


def test_the_published_examples_as_a_table():
    assert cross_check(DATA / "contest_examples.csv").correctly_rounded == 29
