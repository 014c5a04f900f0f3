"""The checker's verdict on a certificate."""

from exactdelina import verify
from exactdelina.reports.document import Block, Document, Lines


class Verification(Document):
    def __init__(self, status: int, sentence: str) -> None:
        self.status, self.sentence = status, sentence

    def blocks(self) -> list[Block]:
        return [Lines([self.sentence])]

    def data(self) -> dict[str, object]:
        verdict = {verify.HOLDS: "verified", verify.FALSE: "false"}.get(self.status, "not checked")
        return {"ok": self.status == verify.HOLDS, "verdict": verdict, "message": self.sentence}
