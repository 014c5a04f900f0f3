import sys

import pytest
from matplotlib.figure import Figure

import exactdelina as ed


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    assert axes.get_xlabel()
    assert axes.get_ylabel()


def test_distribution(ax):
    result = ed.simulate("2d4", 100, seed=1)
    assert ed.plot_distribution("2d4", result, ax=ax) is ax
    assert [16 * bar.get_height() for bar in ax.patches] == [1, 2, 3, 4, 3, 2, 1]
    assert list(ax.lines[0].get_ydata()) == [result.counts[k] / 100 for k in range(2, 9)]


def test_an_endless_roll_says_what_is_not_shown(ax):
    assert "0.08% lies outside" in ed.plot_distribution("d6!", ax=ax).get_xlabel()


def test_overlay(ax):
    ed.plot_distributions("d2", ed.d(4), ax=ax)
    assert [list(line.get_ydata()) for line in ax.lines] == [[0.5] * 2, [0.25] * 4]


def test_winners_are_marked(ax):
    ed.plot_at_least("d20", "dis(adv(d20))", ax=ax)
    marks = {text.get_text(): text.get_position()[0] for text in ax.texts}
    assert marks == {"tie": 1, "best: dis(adv(d20))": 7.5, "best: d20": 17}


def test_survival(ax):
    curve, limit = ed.plot_survival(ed.Loop(15, 1), ax=ax).lines
    assert list(curve.get_ydata()[:2]) == [1, 0.51]
    assert limit.get_ydata()[0] == 0.14105299128211796


def test_forever(ax):
    image = ed.plot_forever([1, 15], [1, 2, 3], ax=ax).images[0].get_array()
    assert (image.shape, image[1, 0]) == ((2, 3), 0.14105299128211796)


def test_audit(ax):
    report = ed.cross_check(
        lambda t, g: ed.float_forever(t, g) + (t == 7 and g == 3), guides=[2, 3]
    )
    assert ed.plot_audit(report, ax=ax).collections[0].get_offsets().tolist() == [[1, 6]]


@pytest.mark.parametrize(
    ("words", "name", "start"),
    [
        ("dice 1000d6", "a.png", b"\x89PNG"),
        ("dice 5", "a.svg", b"<?xml"),
        ("compare d6! d6*100", "a.pdf", b"%PDF"),
        ("stages 11 1 --rolls 99", "a.svg", b"<?xml"),
        ("forever 20 1", "a.svg", b"<?xml"),
        ("table -T 15 -G 1", "a.svg", b"<?xml"),
        ("simulate --loop 15 1 --seed 1", "a.svg", b"<?xml"),
        ("audit --python exactdelina:Delina -G 1", "a.svg", b"<?xml"),
    ],
)
def test_commands_write_a_plot_and_never_over_one(cli, tmp_path, words, name, start):
    assert cli(*words.split(), "--plot", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)
    assert cli(*words.split(), "--plot", tmp_path / name)[0] == 2


def test_without_matplotlib(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, out, err = cli("dice", "d6", "--plot", tmp_path / "a.png")
    assert (status, out) == (2, "")
    assert "pip install" in err
    with pytest.raises(ImportError):
        ed.plot_forever()


def test_jupyter_displays():
    assert "<td>39/400</td>" in ed.d(20).advantage()._repr_html_()
    assert "d8 &gt; d6" in ed.compare("d8 > d6", "d2")._repr_html_()
    assert "1 − 4.15" in ed.Loop(2, 100).forever()._repr_html_()
