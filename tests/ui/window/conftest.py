import pytest

from tests.ui.window.user import User


@pytest.fixture
def start(qtbot, home):
    """Start the window as the command line would. It may be called again, for a second run."""
    users = []

    def start(*arguments):
        users.append(User(qtbot, [str(argument) for argument in arguments]))
        return users[-1]

    yield start
    for user in users:
        user.leave()
