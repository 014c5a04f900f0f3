"""The guard that keeps a user's code from changing anything outside this process.

Python raises an audit event before it opens, removes or starts anything, whatever name the call
goes by. One hook sees those events, and stops the call before it happens. An installed library is
exempt while it is being imported, as it may then write its caches or run a command.
"""

import linecache
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from traceback import walk_stack
from typing import Any, Literal, NamedTuple, NoReturn

from exactdelina.base.layout import words
from exactdelina.game.runtime.origins import is_ours, owner

SCRIPT_MARK = "__exactdelina_script__"  # a global of each module that was run as a part of a script
_GAME = os.path.dirname(os.path.dirname(__file__)) + os.sep
_WRAPPERS = __file__, os.path.join(_GAME, "scripts", "overlay.py")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_LOADERS = "<frozen importlib", "<frozen zipimport", "<frozen linecache", linecache.__file__
# For each event that changes files, the places of its arguments that are paths.
_FILE_EVENTS = {
    **dict.fromkeys(words("os.remove os.mkdir os.rmdir os.truncate os.utime os.chmod"), (0,)),
    **dict.fromkeys(words("os.chown os.chflags os.setxattr os.removexattr"), (0,)),
    **dict.fromkeys(words("os.rename os.link os.symlink _winapi.CreateJunction"), (0, 1)),
    "sqlite3.connect": (0,),
    "_winapi.CopyFile2": (1,),
}
_ACTS = {
    "runs another program": "os.system os.exec os.spawn os.posix_spawn os.startfile pty.spawn "
    "subprocess.Popen _posixsubprocess.fork_exec _winapi.CreateProcess webbrowser.open",
    "starts another process": "os.fork os.forkpty",
    "signals a process": "os.kill os.killpg",
    "uses the network": "socket.connect socket.bind socket.sendto socket.sendmsg",
    "changes the system": "syslog.syslog winreg.CreateKey winreg.DeleteKey winreg.DeleteValue "
    "winreg.SetValue",
}
_ALWAYS = {event: act for act, events in _ACTS.items() for event in events.split()}
# A library may do these for its own ends, as a progress bar starts a thread.
_IF_DIRECT = {
    "_thread.start_new_thread": "starts a thread",
    "_thread.start_joinable_thread": "starts a thread",
    "ctypes.dlsym": "calls compiled code",
}
# These modules write or start something with no event, so it is their import that is stopped.
_SILENT_DATABASES = "_dbm", "_gdbm"
_SILENT_STARTERS = "multiprocessing.popen_"
# To learn whether a file is there, or how large it is, is to read it. `os.stat` and its like raise
# no event of their own, so `announced` raises the last of these for them.
_LOOKS = "os.listdir", "os.scandir", "exactdelina.look"
_EVENTS = frozenset({*_FILE_EVENTS, *_ALWAYS, *_IF_DIRECT, *_LOOKS, "open", "import"})


class Policy(NamedTuple):
    """A policy says what the guard allows.

    `refuse` is given what the code does, such as "runs another program".
    """

    refuse: Callable[[str], NoReturn]
    may_write: Callable[[str], bool] = lambda path: False
    may_read: Callable[[str], bool] = lambda path: owner(path) != "user"
    may_connect: bool = False  # SQLite can open any file from a database in memory, with no event


class _Active(threading.local):
    policy: Policy | None = None


_active = _Active()


@contextmanager
def guarded(policy: Policy) -> Iterator[None]:
    """Hold this thread to the policy."""
    _install()
    before, _active.policy = _active.policy, policy
    try:
        yield
    finally:
        _active.policy = before


def announced(real: Callable[..., Any]) -> Callable[..., Any]:
    """Give a function such as `os.stat` that first tells the guard which path it looks at."""

    @wraps(real)
    def function(path: Any, *args: Any, **options: Any) -> Any:
        sys.audit(_LOOKS[-1], path)
        return real(path, *args, **options)

    return function


def only_reads(mode: str) -> bool:
    """Tell whether a file that `open` gives in this mode cannot be changed."""
    return set(mode).isdisjoint("wax+")


def cause() -> Literal["import", "exactdelina", "library", "user"]:
    """Say for whom Python's own library is working: the innermost caller that is not a part of it.

    The code under `game` makes calls on behalf of the user's, and so counts as the user's.
    """
    found: Literal["exactdelina", "library", "user"] = "user"
    for frame, _ in walk_stack(sys._getframe(2)):
        file = frame.f_code.co_filename
        if file in _WRAPPERS:
            continue
        if owner(file) == "user" or file.startswith(_GAME):
            break
        if file.startswith(_LOADERS) or frame.f_code.co_name == "<module>":
            return "import"
        if is_ours(file):
            found = "exactdelina"
        elif owner(file) == "library" and found == "user":
            found = "library"
    return found


@cache
def _install() -> None:
    """Add the audit hook. A hook cannot be removed, so there is one for the life of the process."""
    sys.addaudithook(_hook)
    if sys.version_info < (3, 12):  # where starting a thread is not yet an event
        start = vars(threading)["_start_new_thread"]

        def audited(*args: Any) -> Any:
            sys.audit("_thread.start_new_thread")
            return start(*args)

        vars(threading)["_start_new_thread"] = audited


def _hook(event: str, args: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    policy = _active.policy or (_AFTERWARDS if _is_left_by_a_script() else None)
    if policy and (act := _forbidden(policy, event, args, cause())):
        policy.refuse(act)


def _forbidden(policy: Policy, event: str, args: tuple[Any, ...], caller: str) -> str | None:
    if event == "import":
        if args[0] in _SILENT_DATABASES:
            raise ModuleNotFoundError(f"{args[0]} is not available while a game is solved")
        return "starts another process" if args[0].startswith(_SILENT_STARTERS) else None
    if caller == "import":
        return None
    if event in _IF_DIRECT:
        return _IF_DIRECT[event] if caller == "user" else None
    if event in _ALWAYS:
        return _ALWAYS[event]
    is_read = event == "open" and not args[2] & _WRITING and only_reads(args[1] or "")
    if is_read or event in _LOOKS:
        if isinstance(args[0], int) or caller == "exactdelina":  # whoever opened it was checked
            return None
        path = args[0] or os.curdir
        return None if policy.may_read(_whole(path)) else f"reads the file {_name(path)}"
    if event == "sqlite3.connect" and args[0] == ":memory:" and not policy.may_connect:
        return "opens a database"
    for path in (args[place] for place in _FILE_EVENTS.get(event, (0,))):
        if isinstance(path, int) or os.fsdecode(path) in (os.devnull, ":memory:"):
            continue
        if not policy.may_write(_whole(path)):
            return f"changes the file {_name(path)}"
    return None


def _whole(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))


def _name(path: Any) -> str:
    return os.path.basename(_whole(path))


def _is_left_by_a_script() -> bool:
    """Tell whether a script's code is running after its time, as in a finalizer or a thread."""
    return any(SCRIPT_MARK in frame.f_globals for frame, _ in walk_stack(sys._getframe()))


def _denied(act: str) -> NoReturn:
    raise PermissionError(f"exactdelina has stopped a part of the script that {act}")


_AFTERWARDS = Policy(_denied, may_read=lambda path: True)
