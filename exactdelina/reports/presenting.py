"""The report by which each kind of result shows itself. Only that report is imported."""

from typing import Any

from exactdelina.base.showing import Form
from exactdelina.reports.document import Document

_MOST_ROWS, _WIDTH_OF_A_ROLL = 40, 80


def presented(result: Any, form: Form) -> str:
    kinds = {
        cls.__name__ for cls in type(result).__mro__ if cls.__module__.startswith("exactdelina.")
    }
    if "Game" in kinds and form == "html":
        from exactdelina.reports.game import as_html

        return as_html(result)
    report = _report_of(result, kinds)
    if form == "text":
        return report.text(_WIDTH_OF_A_ROLL) if "Distribution" in kinds else report.text()
    return report.html() if form == "html" else report.brief()


def _report_of(result: Any, kinds: set[str]) -> Document:
    if "Distribution" in kinds:
        from exactdelina.reports.dice import DiceReport

        return DiceReport(result, most_rows=_MOST_ROWS)
    if "Comparison" in kinds:
        from exactdelina.reports.comparison import ComparisonReport

        return ComparisonReport(result)
    if "Game" in kinds:
        from exactdelina.reports.game import GameReport

        return GameReport(result)
    if "Strategy" in kinds:
        from exactdelina.reports.strategy import StrategyReport

        return StrategyReport(result)
    if "Simulation" in kinds:
        from exactdelina.reports.simulation import SimulationReport

        return SimulationReport(result)
    if "Report" in kinds:
        from exactdelina.reports.audit import AuditReport

        return AuditReport(result)
    from exactdelina.reports.samples import SampleReport

    return SampleReport(result)
