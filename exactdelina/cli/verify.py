"""Re-check a certificate from `forever --json` or `solve --certificate`, without our engine.

Exit status: 0 it holds, 1 it is false, 2 the file is malformed, 3 too much work.
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from exactdelina import verify
from exactdelina.base import backstop, budget, watchdog
from exactdelina.base.errors import InputError, OutOfTimeError
from exactdelina.reports.verification import Verification

EXAMPLES = ("forever 15 1 --json > certificate.json", "verify certificate.json")
_USUAL_SECONDS = verify.MAX_WORK / 1e6


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the certificate, or - for standard input")


def run(args: Namespace) -> Verification:
    work = budget.step_seconds(_USUAL_SECONDS) * 1e6
    try:
        with backstop.held_to(work / 1e6, status=verify.TOO_MUCH_WORK):
            check = partial(verify.check, args.file, work)
            status, sentence = watchdog.one_step(check, "check a smaller one", _USUAL_SECONDS)
    except OutOfTimeError:
        status, sentence = (
            verify.TOO_MUCH_WORK,
            "this is too much work; check a smaller certificate",
        )
    if status == verify.MALFORMED:
        raise InputError(sentence)
    if status == verify.TOO_MUCH_WORK:
        sentence += ", or raise the limit with --seconds N"
    return Verification(status, sentence)
