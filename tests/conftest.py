import pytest
from hypothesis import HealthCheck, Phase, settings

from exactdelina.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "mutants", settings.get_profile("seeded"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and give (status, standard output, standard error)."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def short_of_work(monkeypatch):
    """A game runs out of time after a fixed amount of exploring, however fast the machine is."""
    from exactdelina.game.model import Model

    def must_stop(model):
        explorer = model._growing
        if explorer and explorer.work + explorer.rule.burden > 20_000:
            model._is_short, model._spent_limits, model._short_of = True, model._limits, "time"
        return model._is_short

    monkeypatch.setattr(Model, "must_stop", must_stop)
