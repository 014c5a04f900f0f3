"""The entry point: pick the command, run it, and turn every expected ending into a status."""

import argparse
import sys

from exactdelina import __version__
from exactdelina.base import backstop
from exactdelina.base.errors import ExactDelinaError, UndecidedError, message_of
from exactdelina.base.spelling import as_flags
from exactdelina.cli import output
from exactdelina.cli.bar import Bar
from exactdelina.cli.commands import COMMANDS, Command, Parser
from exactdelina.cli.supervisor import supervised
from exactdelina.cli.terminal import complain, discard, note, open_closed_streams
from exactdelina.reports.document import Document

_BUG = 70  # EX_SOFTWARE


def main(argv: list[str] | None = None) -> int:
    """With no `argv`, this is the whole process, and so the command can be supervised."""
    open_closed_streams()
    with as_flags():
        return supervised(lambda: _status_of(sys.argv[1:])) if argv is None else _status_of(argv)


def _status_of(argv: list[str]) -> int:
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
        return status
    except ExactDelinaError as error:
        complain(str(error))
        return 3 if isinstance(error, UndecidedError) else 2
    except KeyboardInterrupt:
        note("exactdelina: interrupted")
        return 130
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return 141
        complain(str(error))
        return 2
    except Exception as error:  # left to Python, it would exit 1, which says that a check failed
        complain(message_of(error))
        return 2 if isinstance(error, MemoryError) else _BUG


def _dispatch(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        return _overview(words)
    command = Command(words)
    with Bar(command.request) as bar:
        return command.run(lambda report: _written(report, command.args, bar))


def _written(report: Document | None, args: argparse.Namespace, bar: Bar) -> int:
    if report is None:
        return 0
    form = "json" if args.json else "csv" if getattr(args, "csv", False) else "text"

    def before_writing() -> None:
        bar.close()
        backstop.posted[backstop.WITH_WAITS] = 0  # a pager may keep it waiting

    output.write(report, form, sys.stdout, before_writing)
    return report.status


def _overview(words: list[str]) -> int:
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="exactdelina",
        description=f"Exact answers to dice questions.\n\ncommands:\n{listing}",
        epilog="example:\n  exactdelina forever 15 1\n\n"
        "exit status: 0 success, 1 a check found something wrong, 2 bad input, 3 undecided",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"exactdelina {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each has a --help")
    parser.parse_args(words[:1] or ["--help"])
    return 2
