"""Say what lies under the pointer."""

from enum import Enum, auto
from typing import NamedTuple

from viewer.text.references import Reference, link_reference, reference_in
from viewer.text.units import count_of
from viewer.ui.log_view.cursor import text_around
from viewer.ui.log_view.far_match import far_match
from viewer.ui.log_view.path_bar import crumbs
from viewer.ui.log_view.screen import Screen
from viewer.ui.log_view.step_summary import frames_sign_left


class Kind(Enum):
    NOTHING = auto()
    TEXT = auto()
    NUMBER = auto()
    MARK = auto()
    FOLD = auto()
    GAP = auto()
    FRAMES = auto()
    CRUMB = auto()
    FAR_MATCH = auto()


class Target(NamedTuple):
    kind: Kind
    values: tuple[int, ...] = ()  # what the view's signal for it carries
    hint: str = ""


def target_at(screen: Screen, x: int, y: int, *, is_double_click: bool = False) -> Target:
    if y < screen.bar_height and ((path := crumbs(screen)) or screen.top):
        crumb = next((each for each in path if x < each.right), None)
        return Target(Kind.CRUMB, (crumb.step.line,), crumb.step.title) if crumb else Target(Kind.NOTHING)
    if (each := screen.placed_near(y)) is None:
        return Target(Kind.NOTHING)
    is_on_handles = screen.handles_left <= x < screen.text_left - screen.look.metrics.padding // 2
    is_below = y >= each.y + each.piece.height
    if is_on_handles and screen.content.is_filtered and (gap := screen.outline.gap_before(each.row + is_below)):
        return Target(Kind.GAP, gap, f"Show {count_of(gap[1] - gap[0] + 1, 'hidden line')}")
    if is_below:
        return Target(Kind.TEXT)
    heading = screen.outline.heading(each.line)
    can_fold = heading and heading.can_fold and not screen.content.is_filtered
    if heading and can_fold and (is_on_handles or (is_double_click and heading.is_folded and x >= screen.text_left)):
        return Target(Kind.FOLD, (heading.number,), "Unfold" if heading.is_folded else "Fold")
    if x < screen.numbers_left and screen.content.is_numbered:
        return Target(Kind.MARK, (each.line,), "Unmark" if each.line in screen.content.marks else "Mark this line")
    if x < screen.handles_left:
        return Target(Kind.NUMBER)
    is_on_sign = x >= frames_sign_left(screen) and y < each.y + screen.look.metrics.row_height
    if is_on_sign and each.piece.wording.has_frames and not heading:
        return Target(Kind.FRAMES, (each.line,), "Show the text that this line was drawn over")
    if (found := far_match(screen, each)) and x >= found.left:
        return Target(Kind.FAR_MATCH, (each.line, *found.columns), "Scroll to this match")
    return Target(Kind.TEXT)


def reference_at(screen: Screen, x: int, y: int) -> Reference | None:
    each = screen.placed_near(y)
    if each is None or target_at(screen, x, y).kind is not Kind.TEXT or x < screen.text_left:
        return None
    if not each.piece.has_text_at(x - each.x, y - each.y):
        return None
    column = each.piece.column_at(x - each.x, y - each.y, is_between=False)
    for start, end, style in each.piece.wording.source.runs:
        if style.link and start <= column < end and (reference := link_reference(style.link)):
            return reference
    start, text = text_around(screen.content.lines, (each.line, column))
    return reference_in(text, column - start)
