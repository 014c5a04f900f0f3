"""The words round a pasted roll: commands, labels, comments and the prose of a stat block.

Each is overwritten, so that columns stay where they were. Every pattern takes linear time.
"""

import re
from fractions import Fraction

from exactdelina.base.arguments import shown
from exactdelina.base.errors import NotationError
from exactdelina.base.layout import words
from exactdelina.dice.notation.tokens import REMOVED, Tokens
from exactdelina.dice.notation.tree import Chain, Dice, Node, parts

_COMMAND = re.compile(r"(?i)\s*+([/!](?:r|roll|[a-z]{1,6}roll|[gbsp]r|gmr))(?=\s)")
_LABEL = re.compile(r"(?<!\[)\[(?!\[)[^\[\]]*+\]")
# After //, anything that starts a roll makes it a division.
_COMMENT = re.compile(
    r"(?is)(?:#|//(?!\s*+(?:[-+({0-9]|[dw][0-9%{(]|df\b|(?:adv|dis|m..|floor|ceil|abs)\w*+\())).*"
)
_LETTERS = re.compile(r"[^\W\d_]++(?:['’-][^\W\d_]{2,}+|['’]s\b)*+")
_NOTATION = re.compile(
    r"(?i)(?:disadvantage|advantage|adv|dis|floor|ceil|round|abs|m[ia][nx]?|[kdp][hl]|r[or]"
    r"|c[sf]|xo|s[ad]|[dwfkrespx])++"
)
_BETWEEN_WORDS, _AFTER_WORDS = re.compile(r"[\s\0,:;.'\"!?]*+"), re.compile(r"[,:;.'\"!?]*+")
_AVERAGE = re.compile(r"[\s\0]*+([0-9]{1,9})\s++\(")
_DICE = re.compile(r"(?i)(?<![a-z])[dw][0-9%]")
_CHANGING = re.compile(
    r"(?:dis)?adv(?:antag.*)?|dis|re-?roll.*|half|halv(?:e.*|ing)|(?:doubl|tripl|explod|maximi).*"
    r"|twice|thrice|keep.*|kept|drop.*|discard.*|(?:high|low|larg|small|bigg)est|best|worst"
)
# These are harmless in a label, such as [crit bonus], which only names what it follows.
_CHANGING_IN_PROSE = re.compile(
    _CHANGING.pattern
    + r"|(?:tak|pick|choos|remov|ignor|add|subtract|count|round|divid|multipl[iy]|reduc)"
    r"(?:e?[sd]?|ing)"
    r"|(?:resist|vulnerab|crit|penetrat|compound|success|proficien|minim).*|max(?:ed|imum)?|min"
    r"|plus|minus|times|per|each|every|or|if|unless|except|least|most|more|less|than|over|under"
    r"|above|below|high(?:er)?|low(?:er)?|top|bottom|better|worse|again|extra|additional|bonus"
    r"|mod(?:ifier)?|levels?|vs|versus|against|average|percent|hits|aces?|acing|unique|wild|open"
    r"|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)(?:e?s)?|.*teen|dozen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|quarter|third|squared"
    r"|negative|without|not?"
)
_CALLS = words("advantage disadvantage adv dis floor ceil round abs min max")
_MOST_QUOTED = 6


class Pasted:
    """`notation` is the text without them."""

    def __init__(self, text: str) -> None:
        self.text, self._letters, self._passed = text, list(text), dict[int, str]()
        self._average: tuple[int, int] | None = None  # with its column
        if command := _COMMAND.match(text):
            self._pass_over(*command.span(1), None)
        for label in _LABEL.finditer(text):
            self._pass_over(*label.span(), _CHANGING)
        if comment := _COMMENT.search("".join(self._letters)):
            self._pass_over(*comment.span(), _CHANGING)
        self._letters = list("".join(self._letters).replace("[[", "(\0").replace("]]", "\0)"))
        self._pass_over_prose("".join(self._letters))
        if average := _AVERAGE.match("".join(self._letters)):
            self._average = int(average[1]), average.start(1)
            self._pass_over(*average.span(1), None)
        self.notation = "".join(self._letters) if self._passed or "[[" in text else text

    def notes(self, tree: Node) -> list[str]:
        """For the tree of `notation`."""
        if self._passed and not any(type(part) is Dice for part in parts(tree)):
            raise self._error("there are no dice in this; give a roll such as 2d6 + 3", 0)
        if self._average and not -1 < self._average[0] - (_mean(tree) or -2) < 1:
            raise self._error(
                f"a stat block puts a roll's average here, and {self._average[0]} is not it; leave "
                "it out, or write * to multiply",
                self._average[1],
            )
        quoted = [shown(text) for _, text in sorted(self._passed.items())]
        quoted[_MOST_QUOTED:] = ["more"] * (len(quoted) > _MOST_QUOTED)
        return [f"Passed over {', '.join(quoted)}."] * bool(quoted)

    def _pass_over(self, start: int, end: int, changing: re.Pattern[str] | None) -> None:
        text = self.text[start:end]
        for word in _LETTERS.finditer(text):
            if changing and _changes(word[0], changing):
                raise self._error(
                    f"{shown(word[0])} could change the roll; put that in the notation, as in "
                    "adv(d20), 2d6ro1 or 8d6 / 2, or leave the word out",
                    start + word.start(),
                )
        if dice := _DICE.search(text):
            message = "these dice would be passed over; add them to the roll, or leave them out"
            raise self._error(message, start + dice.start())
        inner = [at for at in range(start, end) if at in self._passed]
        for at in inner:
            del self._passed[at]
        self._passed[start], self._letters[start:end] = text, REMOVED * (end - start)

    def _pass_over_prose(self, text: str) -> None:
        """Words may stand before the roll, after it, and after any term of a sum."""
        spans, following = list[tuple[int, int]](), -1
        for word in _LETTERS.finditer(text):
            start, end = word.span()
            if start == following and not _is_notation(text, word, True):
                spans[-1] = spans[-1][0], end
            elif not _is_notation(text, word, False):
                spans.append((start, end))
            else:
                continue
            following = gap.end() if (gap := _BETWEEN_WORDS.match(text, end)) else end
        for start, end in spans:
            end = marks.end() if (marks := _AFTER_WORDS.match(text, end)) else end
            if text[start - 1 : start] == "(" and text[end : end + 1] == ")":
                start, end = start - 1, end + 1
            before, after = _nearest(self._letters, start - 1, -1), _nearest(text, end, 1)
            opens = not before and (after.isalnum() or after in ("(", "{"))
            closes = (before.isalnum() or before in tuple(")}!%")) and after in (
                "",
                "+",
                "-",
                "−",
                ")",
                "(",
            )
            is_apart = not (text[start - 1 : start].isalnum() or text[end : end + 1].isdigit())
            changes = any(_changes(x, _CHANGING_IN_PROSE) for x in text[start:end].split())
            if is_apart and (opens or closes or changes):
                self._pass_over(start, end, _CHANGING_IN_PROSE)

    def _error(self, message: str, column: int) -> NotationError:
        return Tokens(self.text).error_at(message, column)


def _changes(word: str, changing: re.Pattern[str]) -> bool:
    forms = (word := word.lower()), *word.split("-")
    return any(map(changing.fullmatch, forms)) or any(map(str.isnumeric, word))  # such as ½


def _is_notation(text: str, word: re.Match[str], follows_prose: bool) -> bool:
    """Its letters are all modifiers, and it is too short for a word or leads into more notation."""
    if not _NOTATION.fullmatch(word[0]):
        return False
    before, after = text[word.start() - 1 : word.start()], text[word.end() : word.end() + 1]
    is_glued = (
        before.isdigit() or after.isdigit() or after in tuple("({%<>=") or before in tuple("!%}")
    )
    is_short = len(word[0]) < 3 and not follows_prose
    is_call = (
        len(word[0]) > 2 and word[0].lower() in _CALLS and _nearest(text, word.end(), 1) == "("
    )
    return is_glued or is_short or is_call or word[0].lower() == "df"


def _nearest(letters: str | list[str], at: int, step: int) -> str:
    """The first that is not a gap, from there on."""
    while 0 <= at < len(letters) and (letters[at].isspace() or letters[at] == REMOVED):
        at += step
    return letters[at] if 0 <= at < len(letters) else ""


def _mean(node: Node) -> Fraction | None:
    """Of plain dice and numbers, added up."""
    if isinstance(node, int):
        return Fraction(node)
    if isinstance(node, Dice) and isinstance(node.number, int) and isinstance(node.faces, int):
        is_plain = node == Dice(node.number, node.faces)
        return Fraction(node.number * (node.faces + 1), 2) if is_plain else None
    if not (isinstance(node, Chain) and node.is_sum()):
        return None
    total = Fraction(0)
    for sign, term in node.signed():
        if (mean := _mean(term)) is None:
            return None
        total += mean if sign == "+" else -mean
    return total
