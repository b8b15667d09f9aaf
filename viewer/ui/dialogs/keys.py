"""The list of keys."""

import sys
from collections.abc import Mapping

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from viewer.ui.actions.command import Command
from viewer.ui.dialogs.prompts import show_dialog
from viewer.ui.panels.widgets import in_column

_WIDTH = 620


def show_keys(window: QWidget, groups: Mapping[str, list[Command]]) -> None:
    tree = QTreeWidget()
    tree.setRootIsDecorated(False)
    tree.setItemsExpandable(False)
    tree.setAccessibleName("Keys")
    tree.setHeaderLabels(["Command", "Anywhere", "In the log"])
    bold = tree.font()
    bold.setBold(True)
    for title, commands in groups.items():
        group = QTreeWidgetItem(tree, [title])
        group.setFont(0, bold)
        for command in commands:
            sequences = map(QKeySequence, command.keys_on(sys.platform))
            keys = (each.toString(QKeySequence.SequenceFormat.NativeText) for each in sequences)
            QTreeWidgetItem(group, [command.plain_text, ", ".join(keys), "  ".join(command.letters)])
    tree.expandAll()
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    dialog = QDialog(window)
    dialog.setWindowTitle("Keys")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(in_column(tree, buttons, margins=(8, 8), spacing=8))
    dialog.resize(_WIDTH, round(window.height() * 0.85))
    show_dialog(dialog)
