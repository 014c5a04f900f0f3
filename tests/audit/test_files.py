"""Grids, workbooks and logs with gaps: what people keep, beside what they would type for us."""

import json
import random
from pathlib import Path

import openpyxl
import pytest
import xlwt
from hypothesis import example, given
from hypothesis import strategies as st
from odf import opendocument
from odf import table as odf_table

from exactdelina import Game, InputError, check_samples, cross_check, cross_check_dice
from exactdelina.audit.files import text

RISK = Path(__file__).parents[2] / "examples/risk.py"
ROWS = [["41.67%", "75.42%", "91.64%"], ["10.61%", "36.27%", "65.60%"]]  # attackers across


def grid(corner, tops=("1", "2", "3"), sides=("1", "2"), gap=","):
    lines = [[corner, *tops], *([side, *row] for side, row in zip(sides, ROWS, strict=True))]
    return "".join(gap.join(line) + "\n" for line in lines)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "file").write_text(content, "utf-8")
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "book.xlsx")
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        grid("defenders \\ attackers"),
        grid("Defenders/Attackers", gap="\t"),
        grid("attackers → defenders ↓", gap=";"),
        "Risk, with attackers across\n\n" + grid("", gap=","),
        grid("defenders", gap="  "),
        grid("defenders \\ attackers", gap="  "),
        grid("Attackers (columns) / Defenders (rows)"),
        grid("attackers", gap="   ").replace("\n", "\ndefenders\n", 1),
        grid("", ("1 attacker", "2 attackers", "3 attackers"), ("1 defender", "2 defenders")),
        grid("defenders", ("attackers=1", "attackers=2", "attackers=3")),
        grid("defenders \\ attackers (%)").replace("%,", ",").replace("%\n", "\n"),
        "Odds, as of 2020:\n\n"
        + grid("defenders \\ attackers", gap=" | ").replace("\n", "\n-|-\n", 1),
    ],
)
def test_grids(cli, saved, content):
    status, out, err = cli("audit", "--game", RISK, "--printed", "--table", saved(content))
    assert (status, out[:12]) == (0, "PASS: 6 of 6"), err
    assert "defenders down and attackers across" in out


def test_what_solve_prints_is_read_back_however_narrow(cli, saved, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    printed = cli("solve", RISK, "attackers=2,3", "defenders=1..10")[1]
    assert printed.count("attackers") > 1
    words = "audit", "--game", RISK, "--printed", "--table"
    assert cli(*words, saved(printed))[1].startswith("PASS: 20 of 20")
    out = cli(*words, saved(printed.replace("36.27", "36.72")))[1]
    assert "attackers=2 defenders=2 (line 4)" in out


def test_a_grid_with_blanks_or_no_corner(cli, saved):
    words = "audit", "--game", RISK, "--printed", "--table"
    out = cli(*words, saved(grid("defenders \\ attackers").replace("36.27%", "-")))[1]
    assert out.startswith("PASS: 5 of 5")
    assert "empty: 1 cell" in out
    assert "which input goes which way" in cli(*words, saved(grid("")))[2]


def test_a_grid_for_delina_and_outcomes_across(saved):
    assert cross_check(saved("T \\ G,1,2\n15,0.141,0.277\n"), printed=True).checked == 2
    across = saved("Roll\t1\t2\t3\t4\nChance\t25%\t25%\t25%\t25%\nAt least\t1\t.75\t.5\t.3\n")
    assert [x.where for x in cross_check_dice("d4", across).failures] == ["≥4 (line 1)"]


def test_a_sentence_with_a_comma_above_a_markdown_table(saved):
    table = "| Face | Low |\n|:-:|--:|\n| 1 | 75% |\n| 2 | 25% |\n"
    content = f"# Low\n\nWe roll 2, and keep 1.\n\n{table}\nSo 3 in 4.\n"
    report = cross_check_dice("dis(d2)", saved(content), column="Low")
    assert (report.ok, report.checked) == (True, 2)
    assert "lines 1, 3, 10" in str(report)


@pytest.mark.parametrize(
    ("content", "column", "empty"),
    [
        ("who,roll\nAnn,\nBob,3\nAnn,4\n", None, 1),
        ("game,a,b\n1,3,\n1,,2\n2,4,\n2,,\n", "a", 2),
        ("day,who,roll\nMon,Ann,n/a\nMon,Bob,3\nTue,Ann,4\nTue,Bob,NaN", None, 2),
        ("3,,4\n", None, 1),
        ("[3, 4]", None, 0),
        ('[\n  "3",\n  null,\n  4\n]', None, 1),
        ('{"rolls": [3, 4], "seed": 1}', None, 0),
        ('[{"who": "Ann", "roll": 3}, {"roll": 4}, {"who": "Bob"}]', None, 1),
        ('{"roll": 3}\n{"roll": 4}\n', None, 0),
        ('{"3": 1, "4": 1}', None, 0),
    ],
)
def test_logs_with_gaps_and_in_json(saved, content, column, empty):
    check = check_samples("d2 + 2", saved(content), column=column)
    assert (check.ok, check.checked) == (True, 2)
    assert any(f"{empty} empty cell" in x for x in check.notes) == bool(empty)


def test_workbooks(cli, workbook):
    table = [[], [None, "Roll", "Chance"], *([None, k, 41.67 / 100] for k in (1, 2))]
    path = workbook(Odds=table, Log=[["who", "roll"], ["Ann", 1], ["Bob", None], ["Ann", 7]])
    with pytest.raises(InputError, match=r"book\.xlsx:NAME.*'Odds', 'Log'"):
        cross_check_dice("d2", path)
    report = cross_check_dice("d{1,1,1,1,1,2,2,2,2,2,3,3}", f"{path}:odds", printed=True)
    assert (report.ok, report.checked) == (True, 2)
    assert "cannot give 7 (line 4)" in repr(check_samples("d6", f"{path}:Log"))
    path = workbook(
        Notes=[["Read me"]], Only=[["defenders \\ attackers", 1, 2], [1, 5 / 12, 1955 / 2592]]
    )
    out = cli("audit", "--game", RISK, "--table", path, "--rel", "1e-15", "--json")[1]
    assert (json.loads(out)["checked"], json.loads(out)["ok"]) == (2, True)


def _as_xls(rows, path):
    sheet = (book := xlwt.Workbook()).add_sheet("Odds")
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            sheet.write(down, across, value)
    book.save(path)


def _as_ods(rows, path):
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet := odf_table.Table(name="Odds"))
    for row in rows:
        sheet.addElement(line := odf_table.TableRow())
        for value in row:
            text_cell = {"valuetype": "string", "stringvalue": value}
            number = {
                "valuetype": "percentage" if type(value) is float else "float",
                "value": value,
            }
            line.addElement(odf_table.TableCell(**(text_cell if type(value) is str else number)))
    book.save(path)


@pytest.mark.parametrize("save", [_as_xls, _as_ods])
def test_older_and_open_workbooks(tmp_path, save):
    save([["Roll", "Chance"], [1, 0.25], [2, 0.5], [3, 0.26]], path := tmp_path / "book")
    report = cross_check_dice("2d2 - 1", f"{path}:Odds")
    assert (report.checked, report.ok) == (3, False)
    assert "1 of 3 answers fails" in repr(report)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_that_first_comes_far_down(tmp_path, encoding):
    (path := tmp_path / "long").write_text(content := "Ann\n" * 600_000 + "Zoë\n", encoding)
    assert text.whole(path)[-8:] == content[-8:]


@example([*"000000€0€0"], "utf-16-le")
@example(["€", "roll"] * 3, "utf-8")
@given(
    st.lists(st.sampled_from([*"0123456789,;\t\n .%-|", "roll", "Würfel", "Zoë", "€"]), min_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_each_encoding(tmp_path_factory, parts, encoding):
    (path := tmp_path_factory.getbasetemp() / "encoded").write_bytes(
        (content := "roll\n" + "".join(parts)).encode(encoding)
    )
    assert text.whole(path) == content


@pytest.mark.parametrize(
    "content",
    [
        "# k chance error\n1 0.5 0\n2 0.5 0\n",
        "| **Roll** | **Chance** |\n|-|-|\n| **1** | 50% |\n| 2 | 50% |\n| **Total** | 100% |\n",
        "   roll    p\n0     1  0.5\n1     2  0.5\n",
        "k P(X >= k)\n1 1\n2 0.5\n\nFrom my notes\n",
        "Table 1, at least\n1\t1\n2\t0.5\n",
        "{1: 0.5, 2: 0.5}",
        '{"roll": [1, 2], "p": [0.5, 0.5]}',
    ],
)
def test_tables_as_other_programs_print_them(saved, content):
    report = cross_check_dice("d2", saved(content))
    assert (report.ok, report.checked) == (True, 2)


@pytest.mark.parametrize(
    ("content", "count"),
    [
        ("[3 5 1]\n", 3),
        ("3\n5\n\x1a", 2),
        ("\x1b[1mMy rolls\x1b[0m\n3\n5\n", 2),
        (" [1] 3 5 1\n [4] 6 6 2\n", 6),
        ("     10 1\n     11 2\n     16 3\n", 37),
        ("Roll counts\n1: 10\n2: 11\n", 21),
        ("Frequency of results\n1\t10\n2\t11\n", 21),
        ("Face,Rolls\n1,10\n2,11\n", 21),
        ("Face,Frequency,Relative frequency\n1,10,0.48\n2,11,0.52\n", 21),
        ("Roll,Result\n" + "".join(f"{n},{n * n % 5 + 1}\n" for n in range(1, 13)), 12),
        ("roll\n1    10\n2    11\nName: count, dtype: int64\n", 21),
    ],
)
def test_logs_as_other_programs_print_them(saved, content, count):
    assert check_samples("d6", saved(content)).checked == count


@pytest.mark.parametrize(
    "content",
    ['"(1, 2)"\n"(2, 1)"\n(1, 1)\n', "(1, 2), (2, 1)\n(1, 1)\n", "[(1, 2), (2, 1), (1, 1)]"],
)
def test_logs_of_tuples(saved, content):
    game = Game(lambda: (random.randint(1, 2), random.randint(1, 2)))
    assert repr(check_samples(game, saved(content))).startswith("<PASS: 3 samples")


def test_a_first_row_with_a_remark_is_no_title(saved):
    with pytest.raises(InputError, match="line 1"):
        cross_check(saved("15,1,0.99,as printed\n15,2,0.27657\n16,1,0.06218\n"), printed=True)
    with pytest.raises(InputError, match="line 1"):
        check_samples("d6", saved("1,500,odd\n2,10\n3,11\n"))
