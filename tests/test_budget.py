import threading

import pytest

from exactdelina import InputError, LimitError, Loop, budget, crossings, d, distribution, simulate
from exactdelina.base import budget as accounts
from exactdelina.base.watchdog import one_step
from exactdelina.reports.dice import DiceReport


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when it is told to."""
    now = [0.0]
    monkeypatch.setattr(accounts, "own_time", lambda: lambda: now[0])
    return now


def test_steps_add_up(clock):
    with budget(seconds=10):
        accounts.charge(6e6, "", "")
        clock[0] += 6
        accounts.charge(3e6, "", "")
        with pytest.raises(LimitError, match=r"10 seconds; try less, or .* budget\(seconds=N\)"):
            accounts.charge(5e6, "", "try less")
        clock[0] += 3.9
        with pytest.raises(LimitError):
            d(20).keep_highest(1000, 500)


def test_a_budget_raises_and_lowers_the_limit_on_a_step():
    accounts.charge(59e6, "", "")
    with pytest.raises(LimitError, match="roughly 2 hours, and the limit is 60 seconds"):
        accounts.charge(7200e6, "", "")
    with budget(seconds=8000):
        accounts.charge(7200e6, "", "")


def test_a_loop_that_overruns_is_stopped(clock):
    with budget(seconds=10), pytest.raises(LimitError):  # noqa: PT012
        for _ in accounts.each(range(100), ""):
            clock[0] += 1
    assert 10 < clock[0] < 20


@pytest.mark.parametrize(
    "work",
    [
        lambda: distribution("3000d20kh1000"),
        lambda: distribution("d200!>=2").median(),
        lambda: Loop(20, 1).forever().digits(10**6),
        lambda: simulate("d6", 10**9),
        lambda: simulate(Loop(15, 1), 10**8),
        lambda: DiceReport(d(10**6)).data(),
        lambda: crossings("dis(16d20kh1)", "adv(16d19kl1)"),
    ],
)
def test_it_covers_every_kind_of_work(work):
    with budget(seconds=0.2), pytest.raises(LimitError, match="seconds=N"):
        work()


def test_it_belongs_to_one_thread():
    means = []
    with budget(seconds=1e-6):
        thread = threading.Thread(target=lambda: means.append(distribution("100d6").mean()))
        thread.start()
        thread.join()
    assert means == [350]


def test_code_that_swallows_the_interruption_still_gives_no_answer():
    def stubborn():
        try:
            while True:
                sum(range(1000))
        except BaseException:
            return 1

    with budget(seconds=0.1), pytest.raises(LimitError):
        one_step(stubborn, "")
    assert one_step(lambda: 2, "") == 2


@pytest.mark.parametrize("seconds", [0, -1, "soon", float("inf"), 10**9])
def test_bad_seconds(seconds):
    with pytest.raises(InputError), budget(seconds):
        pass


def test_prices_are_near_the_real_work():
    """Ordinary work fits in a small budget, however slow this machine is: the clock is not read."""
    for work, about in [
        (lambda: distribution("1000d6"), 0.004),
        (lambda: distribution("100d20kh50"), 0.007),
        (lambda: distribution("3000d6!").median(), 0.2),
        (lambda: Loop(20, 1).forever().digits(10**5), 0.08),
        (lambda: simulate("adv(d20)", 10**6), 0.05),
    ]:
        with accounts.serving(accounts.Request()) as request:
            work()
        assert about / 10 < request.predicted / 1e6 < about * 10
