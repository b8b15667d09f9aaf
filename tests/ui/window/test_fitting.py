"""Nothing that matters is cut off in a small window."""

from PySide6.QtWidgets import QApplication

from tests.ui.window.user import DEMO


def is_whole(label):
    QApplication.sendPostedEvents()  # layouts
    return label.isVisible() and label.width() >= label.fontMetrics().horizontalAdvance(label.text())


def test_the_verdict_is_the_last_part_of_the_banner_to_give_way(start):
    user = start(DEMO)
    banner = user.tab.banner
    user.window.resize(2400, 640)
    user.wait_for(lambda: banner.width() == 2400 and is_whole(banner.remark))
    user.window.resize(2400 - banner.remark.width() + banner.remark.sizeHint().width() // 2, 640)
    user.wait_for(lambda: not is_whole(banner.remark))
    assert is_whole(banner.headline)


def test_a_fault_in_the_filter_is_shown_in_full_and_leaves_the_terms_their_room(start):
    user = start("-e", "warning", "-e", "error", DEMO)
    panel = user.tab.filter_panel
    user.click(panel.time)
    user.type("25:")
    user.wait_for(lambda: is_whole(panel.fault) and panel.chips.horizontalScrollBar().maximum() == 0)
    user.click(panel.clear_button)
    assert not panel.fault.isVisible()


def test_a_menu_has_an_edge_in_the_dark_theme(start):
    user = start()
    user.window.store.preferences.change(theme="dark")
    image = user.window.menus.submenus["format"].grab().toImage()
    assert image.pixelColor(0, image.height() // 2) == user.window.theme.border
