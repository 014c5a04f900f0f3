"""A notebook is taken wherever a script is."""

import json

import pytest

from exactdelina import Game, InputError


def notebook(*cells, **metadata):
    code = [{"cell_type": "code", "source": x.splitlines(True)} for x in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "1 +"}, *code], **metadata})


CELLS = [
    "%matplotlib inline\n!pip install numpy \\\n  --quiet\nimport random\nrandom.randint?",
    "%%bash\nrm -rf data",
    "def six():\n    return random.randint(1, 6) == 6\nN = (6000\n%7001)\nN;",
    "%%time\nhits = sum(six() for _ in range(N))\nhits / N",
    "rolls = [six() for _ in range(N)]\nrolls[:5]",
    "if N:\n    %time display('é', hits)\n'done'",
]


def test_its_lines_and_last_values(cli, folder):
    folder(**{"a.ipynb": notebook(*CELLS)})
    found = json.loads(cli("solve", "a.ipynb", "--json")[1])
    assert found["printed"] == ["0.1666666666666667", "é 1000", "'done'"]
    assert found["loops"][0]["place"] == "cell 4, line 2"
    assert str(Game("a.ipynb:six").mean()) == "1/6"
    assert cli("compare", "a.ipynb:six", "d2")[0] == 0
    assert cli("solve", "a.ipynb", "--certificate", "a.ipynb", "--force")[0] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (notebook("import random", "x = 1\nx / 0"), "a.ipynb, cell 2, line 2: ZeroDivisionError"),
        (notebook("import random", "print 'x'"), "a.ipynb, cell 2, line 1: this is not valid"),
        (notebook("x <- 1", metadata={"kernelspec": {"language": "R"}}), "a notebook in R"),
        ("[1, 2", "no Jupyter notebook"),
        ('{"cells": [3]}', "no Jupyter notebook"),
    ],
)
def test_errors_name_the_cell(folder, text, message):
    folder(**{"a.ipynb": text})
    with pytest.raises(InputError, match=message):
        Game("a.ipynb")
