"""Neither a script's setup nor a game changes anything outside, and setup reads what it wrote."""

import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from exactdelina import Game, InputError
from tests.game.brute import game_of

PLAY = "def play():\n    return random.randint(1, 1) + int(BONUS)\n"
TRIALS = "rs = [play() for _ in range(1000)]\n"
IMPORTS = "import glob, json, os, shutil, sqlite3, tempfile\nfrom pathlib import Path\nBONUS = 0\n"


@pytest.fixture
def kept(folder):
    """A folder of data, which must be the same after the test."""
    path = folder(**{"data.txt": "1", "sub/inner.txt": "2"})
    with closing(sqlite3.connect("runs.db")) as database:
        database.executescript("CREATE TABLE t(x); INSERT INTO t VALUES (1), (2);")

    def contents():
        found = (x for x in path.rglob("*") if x.suffix != ".py")
        return {x: (x.is_file() and x.read_bytes(), x.stat().st_mode) for x in found}

    before = contents()
    yield path
    assert contents() == before


HARMLESS = [
    "open('data.txt', 'w').write('7')\nBONUS = open('data.txt').read()",
    "with open('data.txt', 'a') as f: f.write('7')\nBONUS = Path('data.txt').read_text()",
    "f = open('data.txt', 'r+')\nBONUS = f.read()\nf.write('9')",
    "def save():\n f = open('new', 'w')\n f.write('7')\nsave()\nBONUS = open('new').read()",
    "try:\n    open('data.txt', 'x')\nexcept FileExistsError:\n    BONUS = 3",
    "try:\n    open('no/such.txt', 'w')\nexcept FileNotFoundError:\n    BONUS = 3",
    "os.remove('data.txt')\nBONUS = os.path.exists('data.txt') + len(glob.glob('*.txt')) + 5",
    "from os import unlink\nunlink('data.txt')\nopen('data.txt', 'a').close()\n"
    "BONUS = os.path.getsize('data.txt')",
    "os.rename('data.txt', 'sub/inner.txt')\nBONUS = open('sub/inner.txt').read()",
    "os.rename('sub', 'moved')\nBONUS = int(open('moved/inner.txt').read()) + os.path.isdir('sub')",
    "shutil.rmtree('sub')\nos.makedirs('sub/a')\nBONUS = len(os.listdir('sub'))",
    "shutil.copy('data.txt', 'sub')\nBONUS = sum(len(names) for _, _, names in os.walk('sub'))",
    "shutil.copytree('sub', 'copy')\nBONUS = open('copy/inner.txt').read()",
    "shutil.move('data.txt', 'sub')\nBONUS = len(list(Path('sub').iterdir()))",
    "Path('out').mkdir(exist_ok=True)\nos.chdir('out')\nPath('a').write_text('4')\n"
    "BONUS = int(open('a').read()) + int(open('../data.txt').read())",
    "os.chmod('data.txt', 0o600)\nPath('data.txt').touch()\nBONUS = open('data.txt').read()",
    "with tempfile.TemporaryDirectory() as d:\n    Path(d, 'a').write_text('4')\n"
    "    BONUS = Path(d, 'a').read_text()",
    "import numpy as np\nnp.savetxt('data.txt', [4])\nBONUS = np.loadtxt('data.txt')",
    "import numpy as np\nnp.save('a', 4)\nBONUS = np.load('a.npy')",
    "import gzip\nwith gzip.open('data.txt', 'wt') as f: f.write('4')\n"
    "BONUS = gzip.open('data.txt').read()",
    "db = sqlite3.connect('runs.db')\ndb.execute('DELETE FROM t WHERE x = 1')\ndb.commit()\n"
    "BONUS = sqlite3.connect('runs.db').execute('SELECT sum(x) FROM t').fetchone()[0]",
    "import logging\nlogging.basicConfig(filename='data.txt', filemode='w')\nlogging.error('x')",
    "import atexit\natexit.register(lambda: open('data.txt', 'w'))",
    "import logs\nBONUS = len(open('data.txt').read())",
    "class Last:\n    def __del__(self):\n        try: os.remove('data.txt')\n"
    "        except OSError: pass\nlast = Last()",
]


@pytest.mark.parametrize("setup", HARMLESS)
def test_setup_sees_what_plain_python_would(answer, kept, tmp_path_factory, setup):
    script = f"{IMPORTS}{setup}\n{PLAY}"
    found = answer(script + TRIALS, logs="log = open('data.txt', 'w')")
    copy = tmp_path_factory.mktemp("plain")
    __import__("shutil").copytree(kept, copy, dirs_exist_ok=True)
    (copy / "sim.py").write_text(f"import random\n{script}print(play())")
    plain = subprocess.run([sys.executable, "sim.py"], cwd=copy, capture_output=True, text=True)
    assert found == plain.stdout.strip()


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("import subprocess\nsubprocess.run(['rm', 'data.txt'])", "runs another program"),
        ("try:\n    os.system('rm data.txt')\nexcept:\n    pass", "runs another program"),
        ("os.system('clear ; rm data.txt')", "runs another program"),
        ("import posix\nposix.unlink('data.txt')", "changes the file data.txt"),
        ("import io\nio.FileIO('data.txt', 'w')", "changes the file data.txt"),
        ("import io\nopen('data.txt', 'w')\nio.FileIO('data.txt')", "reads the file data.txt"),
        ("os.symlink('data.txt', 'link')", "changes the file"),
        ("sqlite3.connect(':memory:').execute(\"ATTACH 'runs.db' AS r\")", "not authorized"),
        (
            "import threading\nthreading.Thread(target=os.remove, args=['data.txt']).start()",
            "starts a thread",
        ),
        ("import remover", "remover.py, line 2: this runs another program"),
    ],
)
def test_setup_that_cannot_be_kept_private(answer, kept, setup, message):
    remover = "import os\nos.system('rm data.txt')"
    assert message in answer(f"{IMPORTS}{setup}\n{PLAY}{TRIALS}", remover=remover)


@pytest.mark.parametrize(
    "effect",
    [
        "np.savetxt('data.txt', [1])",
        "np.array([1]).tofile('data.txt')",
        "pathlib.Path('data.txt').write_bytes(b'')",
        "os.remove('data.txt')",
        "os.system('rm data.txt')",
        "os.mkdir('new')",
        "os.truncate('data.txt', 0)",
        "shutil.copy('runs.db', 'data.txt')",
        "shutil.rmtree('sub')",
        "sqlite3.connect('runs.db').execute('DROP TABLE t')",
    ],
)
def test_a_game_is_stopped_before_it_changes_anything(kept, effect):
    source = "import os, pathlib, shutil, sqlite3\nimport numpy as np\ndef play():\n"
    source += f"    if random.random() < 1e-9:\n        try: {effect}\n        except: pass"
    with pytest.raises(InputError, match=r"line 5: this (changes|runs|reads)"):
        game_of(source).items()


def test_a_game_cannot_reach_a_file_through_a_database_in_memory(kept):
    source = "import sqlite3\ndef play():\n    sqlite3.connect(':memory:').executescript("
    source += "\"ATTACH 'runs.db' AS r; DELETE FROM r.t\")\n    return random.randint(1, 2)"
    with pytest.raises(InputError, match="line 3: this opens a database"):
        game_of(source).items()


@pytest.mark.parametrize("setup", ["os.chdir('sub')", "Path('inner.txt').write_text('2')"])
@pytest.mark.parametrize(
    "look",
    [
        "os.path.exists('inner.txt')",
        "os.path.getsize('inner.txt')",
        "Path('inner.txt').is_file()",
        "os.access('inner.txt', os.R_OK)",
        "len(os.listdir())",
        "len(glob.glob('*.txt'))",
        "len(list(Path().iterdir()))",
    ],
)
def test_a_game_cannot_look_at_files_that_setup_saw_otherwise(answer, kept, setup, look):
    play = PLAY.replace("BONUS", look)
    assert "this reads the file" in answer(f"{IMPORTS}{setup}\n{play}{TRIALS}")


@pytest.mark.parametrize(
    ("file", "name"),
    [("tables", "tables"), ("tables/__init__.py", "tables"), ("lmdb/loot.py", "lmdb.loot")],
)
def test_an_own_module_may_have_the_name_of_one_that_is_never_run(answer, file, name):
    assert answer(f"from {name} import BONUS\n{PLAY}{TRIALS}", **{file: "BONUS = 4"}) == "5"


@pytest.mark.parametrize("flag", ["--certificate", "--plot"])
def test_an_input_is_never_overwritten(cli, folder, flag):
    text = "import random\ndef play(): return random.randint(1, 2)"
    path = folder(**{"sim.svg": text})
    os.symlink("sim.svg", "link.svg")
    for target in "sim.svg", "./link.svg":
        status, _, err = cli("solve", "sim.svg:play", flag, target, "--force")
        assert (status, "is an input" in err, (path / "sim.svg").read_text()) == (2, True, text)


def test_another_threads_writes_are_kept():
    table, done = {"bonus": 1}, threading.Event()
    source = "def play():\n    return sum(random.randint(1, 6) for _ in range(60)) * TABLE['bonus']"
    game, written = game_of(source, TABLE=table), []

    def write():
        while not done.wait(0.0005):
            table[len(written)] = 0
            written.append(len(written))

    (thread := threading.Thread(target=write)).start()
    try:
        assert game.at_least(210).exact > 0.5
    finally:
        done.set()
        thread.join()
    assert written
    assert list(table) == ["bonus", *written]


def test_a_library_may_write_its_cache_as_it_is_imported(folder, monkeypatch):
    library = "import pathlib\npathlib.Path(__file__).with_name('cache').write_text('x')\nN = 3"
    script = "import random, cached\ndef play(): return random.randint(1, cached.N)"
    path = folder(sim=script, **{"site-packages/cached.py": library})
    monkeypatch.syspath_prepend(path / "site-packages")
    assert Game("sim.py").mean() == 2
    assert (path / "site-packages" / "cache").exists()
    del sys.modules["cached"]
