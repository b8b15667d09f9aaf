"""The Qt side of the log view: scroll bars, events and signals. `LogView` adds the methods that the window calls."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip, QWidget

from viewer.text.controls import defuse
from viewer.ui.log_view import keyboard, overview
from viewer.ui.log_view.content import empty_content
from viewer.ui.log_view.look import Look
from viewer.ui.log_view.mouse import Mouse
from viewer.ui.log_view.navigator import Navigator
from viewer.ui.log_view.painting import paint_frame
from viewer.ui.log_view.screen import Screen
from viewer.ui.log_view.scroll_bars import ScrollBars
from viewer.ui.log_view.targets import Kind, Target
from viewer.ui.precedence import undisturbed

_SPOKEN_COLUMNS = 500


class Surface(QAbstractScrollArea):
    # Line numbers travel as objects, because they can pass 2^31.
    current_line_changed = Signal(object)
    top_line_changed = Signal(object)
    user_moved = Signal()
    following_changed = Signal(bool)
    fold_toggled = Signal(object)  # the step
    gap_clicked = Signal(object, object)  # its first and last line
    mark_toggled = Signal(object)
    jump_requested = Signal(object)
    frames_requested = Signal(object)
    reference_activated = Signal(object)
    zoom_requested = Signal(int)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._look = Look()
        self._navigator = Navigator(Screen(empty_content(), self._look, self.width(), self.height()))
        self._reported = (0, 0, False)
        self._after_first_frame = QTimer(self, singleShot=True)
        self._after_first_frame.timeout.connect(self._load_highlighter)
        self._strip = overview.OverviewStrip(self._look, self)
        self._strip.clicked.connect(self.jump_requested)
        self._bars = ScrollBars(self._navigator, self)
        self._bars.moved.connect(self._report_user_move)
        self._mouse = Mouse(self._navigator, self)
        self._mouse.moved.connect(self._report_user_move)
        self._mouse.target_clicked.connect(self._report_click)
        self._mouse.reference_clicked.connect(self.reference_activated)
        self._mouse.zoomed.connect(self.zoom_requested)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.setViewportMargins(0, 0, overview.WIDTH, 0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setAccessibleName("Log")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setMouseTracking(True)

    @property
    def current_line(self) -> int:
        return max(0, min(self._navigator.cursor.line, len(self._navigator.screen.content.lines) - 1))

    @property
    def top_line(self) -> int:
        screen = self._navigator.screen
        return screen.line_at(screen.position.row) if screen.row_count else 0

    @property
    def is_following(self) -> bool:
        return self._navigator.is_following

    def paintEvent(self, event: QPaintEvent) -> None:
        screen, theme = self._navigator.screen, self._look.theme
        with QPainter(self.viewport()) as painter:
            painter.fillRect(0, 0, screen.width, screen.height, theme.background)
            if not screen.row_count:
                painter.setPen(theme.dimmed)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, screen.content.placeholder)
                return
            paint_frame(painter, screen, self._navigator.cursor)
        if not self._look.styler.has_highlighter:
            self._after_first_frame.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        area = self.viewport().geometry()
        self._strip.setGeometry(area.right() + 1, area.top(), overview.WIDTH, area.height())
        self._fit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:  # noqa: N802
        """The scroll bars only mirror the position, so their moving needs no painting."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        selects = modifiers == Qt.KeyboardModifier.ShiftModifier
        if event.key() not in keyboard.KEYS or (modifiers and not selects):
            event.ignore()
        elif self._navigator.screen.row_count:
            keyboard.press_key(self._navigator, Qt.Key(event.key()), selects=selects)
            self._report_user_move()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mouse.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._mouse.press(event, is_double=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse.drag(event)
        self.viewport().setCursor(self._mouse.shape_at(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._mouse.release()
        if self.is_following:
            self._navigator.restore()
            self._report()

    def wheelEvent(self, event: QWheelEvent) -> None:
        with undisturbed():
            self._mouse.turn_wheel(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self._mouse.hint_at(event.pos()), self.viewport())
            return True
        return super().viewportEvent(event)

    def _load_highlighter(self) -> None:
        self._look.styler.load_highlighter()
        self._restyle()

    def _restyle(self) -> None:
        self._navigator.screen.typesetter.restyle()
        self._fit()

    def _fit(self) -> None:
        self._navigator.screen.resize(self.viewport().width(), self.viewport().height())
        self._navigator.restore()
        self._report()

    def _report_click(self, target: Target) -> None:
        signals = {
            Kind.MARK: self.mark_toggled,
            Kind.FOLD: self.fold_toggled,
            Kind.GAP: self.gap_clicked,
            Kind.FRAMES: self.frames_requested,
            Kind.CRUMB: self.jump_requested,
        }
        if target.kind in signals:
            signals[target.kind].emit(*target.values)

    def _report_user_move(self) -> None:
        self._report()
        self.user_moved.emit()

    def _report(self) -> None:
        """Bring the scroll bars, the strip, screen readers and the window up to date, and ask for a frame."""
        self.viewport().update()
        self._bars.show_position()
        placed = self._navigator.screen.placed()
        self._strip.set_lines_in_view(range(placed[0].line, placed[-1].line + 1) if placed else range(0))
        before, self._reported = self._reported, (self.current_line, self.top_line, self.is_following)
        self._describe(has_moved=before[0] != self.current_line)
        signals = (self.current_line_changed, self.top_line_changed, self.following_changed)
        for number, signal in enumerate(signals):
            if before[number] != self._reported[number]:
                signal.emit(self._reported[number])

    def _describe(self, has_moved: bool) -> None:
        screen, line = self._navigator.screen, self.current_line
        description = screen.content.placeholder
        if screen.row_count:
            text = defuse(screen.typesetter.reader.text(line, 0, _SPOKEN_COLUMNS))
            description = f"Line {line + 1}: {text}" if screen.content.is_numbered else text
        if description != self.accessibleDescription():
            self.setAccessibleDescription(description)
            if has_moved and not self.is_following and QAccessible.isActive():
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, description))
