import pytest

from tests.ui.log_view.driver import Driver


@pytest.fixture
def show(qtbot, write_log):
    """Open some text in a real view."""
    drivers = []

    def show(text):
        drivers.append(Driver(qtbot, write_log(text, f"{len(drivers)}.log")))
        return drivers[-1]

    yield show
    for driver in drivers:
        driver.close()
