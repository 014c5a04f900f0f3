"""Re-check a certificate from `forever --json` or `solve --certificate`, without our engine.

Exit status: 0 it holds, 1 it is false, 2 the file is malformed, 3 too much work.
"""

from argparse import ArgumentParser, Namespace

from exactdelina import verify
from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.reports.verification import Verification

EXAMPLES = ("forever 15 1 --json > certificate.json", "verify certificate.json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the certificate, or - for standard input")


def run(args: Namespace) -> Verification:
    work = budget.step_seconds(verify.MAX_WORK / 1e6) * 1e6
    status, sentence = verify.check(args.file, work)
    if status == verify.MALFORMED:
        raise InputError(sentence)
    if status == verify.TOO_MUCH_WORK:
        sentence += ", or raise the limit with --seconds N"
    return Verification(status, sentence)
