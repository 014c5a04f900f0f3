"""What to tell someone whose program does not start, or dies."""

import os
import re
import shlex
from pathlib import PurePath

_COMPILERS = {
    ".c": "cc -O2",
    ".cc": "c++ -O2",
    ".cpp": "c++ -O2",
    ".cxx": "c++ -O2",
    ".rs": "rustc",
}
_INTERPRETERS = {".java": "java", ".js": "node", ".rb": "ruby", ".sh": "sh", ".go": "go run"}
_INTERPRETERS |= {".jar": "java -jar", ".jl": "julia", ".pl": "perl", ".R": "Rscript"}
_TROUBLE = re.compile(r"(?i)error|exception|panic|fatal|assert|terminate|not found|no such")


def cannot_start(program: str, cause: object) -> str:
    name, suffix = shlex.quote(program), PurePath(program).suffix
    if not os.path.isfile(program):
        fix = "check its path"
    elif suffix == ".py":
        cause = "it is Python source"
        fix = f"for a function write --python {name}:NAME, and for a script -- python3 {name}"
    elif suffix in _COMPILERS:
        cause = "it is source code"
        fix = f"compile it with `{_COMPILERS[suffix]} -o solver {name}`, and give -- ./solver"
    elif suffix in _INTERPRETERS:
        cause, fix = "it is not a program by itself", f"write -- {_INTERPRETERS[suffix]} {name}"
    elif not os.access(program, os.X_OK):
        cause, fix = "it is not executable", f"run `chmod +x {name}`"
    elif os.sep not in program:
        cause, fix = "it is not on the PATH", f"write -- ./{name}"
    else:
        fix = "check that it is a program for this machine, or starts with a #! line"
    return f"cannot start {program}: {cause}; {fix}"


def telling_line(errors: str) -> str:
    """Python says what went wrong last. Most others say it first, and then list their frames."""
    lines = [line.rstrip() for line in errors.splitlines() if line.strip()] or [""]
    if "Traceback (most recent call last)" not in errors:
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            if _TROUBLE.search(line) and not line[0].isspace():
                goes_on = line.endswith(":") or following.lstrip().startswith("what():")
                return f"{line} {following.strip()}" if goes_on else line
    return lines[-1].strip()
