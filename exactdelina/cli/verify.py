"""Re-check a certificate from `forever --json`, without our engine.

Exit status: 0 it holds, 1 it is false, 2 the file is malformed, 3 too much work.
"""

from argparse import ArgumentParser, Namespace

from exactdelina import verify
from exactdelina.base.errors import InputError
from exactdelina.cli.terminal import say, say_json

EXAMPLES = ("forever 15 1 --json > certificate.json", "verify certificate.json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the certificate, or - for standard input")


def run(args: Namespace) -> int:
    status, sentence = verify.check(args.file)
    if status == verify.MALFORMED:
        raise InputError(sentence)
    if args.json:
        verdict = {verify.HOLDS: "verified", verify.FALSE: "false"}.get(status, "not checked")
        say_json({"ok": status == verify.HOLDS, "verdict": verdict, "message": sentence})
    else:
        say(sentence)
    return status
