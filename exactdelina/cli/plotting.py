"""`--plot FILE`. Nothing heavy is imported unless it is given."""

from argparse import ArgumentParser, Namespace
from io import BytesIO
from typing import Any

import exactdelina
from exactdelina.base.errors import InputError
from exactdelina.cli.endings import ending_cleanly
from exactdelina.cli.terminal import note

_FORMATS = (".png", ".svg", ".pdf")


def add_plot(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("--plot", metavar="FILE", help=f"draw {what} (PNG, SVG or PDF)")
    parser.add_argument("--title", metavar="TEXT", help="of the plot")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def check(args: Namespace) -> None:
    """Whatever would stop the plot is said before the work starts."""
    if getattr(args, "plot", None) is None:
        if getattr(args, "title", None) is not None:
            raise InputError("--title goes with --plot")
        return
    from pathlib import Path

    from exactdelina.base.files import check_target
    from exactdelina.plots.canvas import require_matplotlib

    if Path(args.plot).suffix.lower() not in _FORMATS:
        raise InputError(f"the plot's name must end in one of {', '.join(_FORMATS)}")
    check_target(Path(args.plot), args.force)
    require_matplotlib()


def save(args: Namespace, panels: str, *subjects: object, **options: object) -> None:
    """`panels` names the plot functions to call, one above the other."""
    if args.plot is not None:
        _draw(args, [getattr(exactdelina, name) for name in panels.split()], subjects, options)


def save_table(args: Namespace, report: object) -> None:
    if args.plot is not None:
        from exactdelina.plots.tables import plot_table

        _draw(args, [plot_table], [report], {})


def _draw(args: Namespace, panels: list[Any], subjects: Any, options: dict[str, object]) -> None:
    from pathlib import Path

    from exactdelina.base.files import replacing
    from exactdelina.plots.canvas import offscreen, whole

    figure, axes = offscreen(len(panels))
    for panel, ax in zip(panels, axes, strict=True):
        panel(*subjects, **options, ax=ax)
    if args.title is not None:
        axes[0].set_title(whole(args.title.strip()))
    # In memory first: matplotlib's PDF writer hides a full disk behind an error of its own.
    picture = BytesIO()
    figure.savefig(picture, format=Path(args.plot).suffix[1:].lower(), dpi=130)
    with ending_cleanly(), replacing(Path(args.plot), args.force) as path:
        path.write_bytes(picture.getvalue())
    note(f"Wrote {args.plot}")
