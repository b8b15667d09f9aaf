"""Tell from the lines around an error that the build did not end on it."""

from viewer.diagnosis.failures import Error, Failure
from viewer.diagnosis.output import bodies_from
from viewer.diagnosis.wording import is_tally, marks_a_pass, recovers, retries, tidies_up
from viewer.formats.rules import Role, Rules, Verdict
from viewer.index import Lines
from viewer.text.prefixes import unlabelled

_NEXT_LINES = 3
_PASS_REACH = 30


def went_on(error: Error, failure: Failure, lines: Lines, rules: Rules) -> bool:
    """Whether the lines after it show that it was retried, or was only the noise of work that succeeded."""
    if error.role in (Role.SUMMARY, Role.FATAL):
        return False
    start = error.problem.end_line + 1
    after = _said(lines, start, min(failure.stop, start + _PASS_REACH))
    if _tool_passed(after, rules):
        return True
    if error.role in (Role.TEST, Role.MENTION):  # other tests pass all the time
        return False
    return any(retries(text) or recovers(text) for text in after[:_NEXT_LINES]) or any(map(marks_a_pass, after))


def came_afterwards(error: Error, failure: Failure, lines: Lines) -> bool:
    """Whether it is an error of the tidying up that follows a failure."""
    stop = error.problem.first_line
    before = _said(lines, max(failure.start + 1, stop - _NEXT_LINES), stop)
    return error.role is not Role.TEST and any(map(tidies_up, before))


def _tool_passed(texts: list[str], rules: Rules) -> bool:
    """Whether a tool says that it passed before any counts failures."""
    places = [place for place, closing in rules.closing_lines_in(texts) if closing.verdict is Verdict.PASSED]
    return bool(places) and not any(map(is_tally, texts[: places[0] + 1]))


def _said(lines: Lines, start: int, stop: int) -> list[str]:
    return [unlabelled(text) for _, text in bodies_from(lines, start, stop)]
