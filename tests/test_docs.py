"""Every example in the README, the docs and `--help` is run."""

import doctest
import inspect
import re
import shlex
import shutil
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest

import exactdelina
from exactdelina.cli.commands import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def pages_with(fence):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if fence in page.read_text("utf-8")], ids=lambda p: p.name
    )


@pytest.fixture
def shell(cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(line):
        command, _, target = line.partition(" > ")
        status, out, _ = cli(*shlex.split(command))
        if target:
            Path(target).write_text(out)
        return status, "" if target else out

    return run


@pages_with("```pycon")
def test_python_examples(page):
    if "import d20" in (text := page.read_text("utf-8")):
        pytest.importorskip("d20")
    example = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page.name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert result.attempted
    assert not result.failed


@pages_with("```console")
def test_command_examples(page, shell):
    blocks = "".join(re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    for example in blocks.split("$ exactdelina ")[1:]:
        line, _, expected = example.partition("\n")
        status, out = shell(line)
        assert status == expected.startswith("FAIL")
        assert doctest.OutputChecker().check_output(expected, out, doctest.ELLIPSIS), out


@pytest.mark.parametrize("name", COMMANDS)
def test_help_examples(name, shell):
    Path("solver.py").write_text(
        "from exactdelina import float_forever as solve\n"
        "def throws(n):\n"
        "    means = [0.0] * 6\n"
        "    for _ in range(n):\n"
        "        means.append(1 + sum(means[-6:]) / 6)\n"
        "    return means[-1]\n"
    )
    Path("rolls.txt").write_text("3 17 20 8 11")
    Path("solver").write_text("#!/bin/sh\nexec awk '{print 1}'")
    Path("solver").chmod(0o755)
    Path("published.csv").write_text("total,chance\n18,1.62%\n")
    help_text = shell(f"{name} --help")[1]
    assert "--json" in help_text
    for line in import_module(f"exactdelina.cli.{name}").EXAMPLES:
        assert line in help_text
        assert shell(line)[0] == ("./solver" in line)


def test_the_notation_tables():
    text = (ROOT / "docs/notation.md").read_text("utf-8")
    means = re.findall(r"^\| `([^`]+)` \| .* \| ([0-9/]+) \|$", text, re.MULTILINE)
    refused = re.findall(r"^\| `(.+?)` \| `(.+?)` \| `(.+?)` \|$", text, re.MULTILINE)
    assert len(means) + len(refused) == text.count("\n| `")
    for notation, mean in means:
        roll = exactdelina.distribution(notation)
        assert (roll.notation, roll.mean()) == (notation.replace("%", "100"), Fraction(mean))
    for notation, *readings in refused:
        with pytest.raises(exactdelina.NotationError) as caught:
            exactdelina.distribution(notation)
        assert all(reading in str(caught.value) for reading in readings)


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


def test_every_public_name_has_a_docstring():
    for name in exactdelina.__all__:
        public = getattr(exactdelina, name)
        assert public.__doc__, name
        if inspect.isclass(public) and name != "ForeverProduct":
            for member, value in vars(public).items():
                assert member.startswith("_") or not callable(value) or value.__doc__, member
