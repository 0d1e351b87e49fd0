"""Calc's toolbar, dialog and message boxes, used through their accessibility interfaces."""

from itertools import pairwise

from tests.support.calc import eventually

# com.sun.star.accessibility.AccessibleRole
ALERT, CHECK_BOX, COMBO_BOX, DIALOG, PUSH_BUTTON, TEXT = 1, 4, 7, 12, 44, 60


def children(window):
    context = window.getAccessibleContext()
    return [context.getAccessibleChild(index) for index in range(context.getAccessibleChildCount())]


def name(window):
    return window.getAccessibleContext().getAccessibleName()


def role(window):
    return window.getAccessibleContext().getAccessibleRole()


def toolbar(book):
    layout = book.document.CurrentController.Frame.LayoutManager
    bar = eventually(lambda: layout.getElement("private:resource/toolbar/addon_org.lsqsheet")).RealInterface
    return {name(button): button for button in children(bar) if name(button)}


def click(button):
    button.getAccessibleContext().doAccessibleAction(0)


def showing(office, wanted):
    toolkit = office.service("com.sun.star.awt.Toolkit")
    windows = [toolkit.getTopWindow(index) for index in range(toolkit.TopWindowCount)]
    return next((window for window in windows if window and window.isVisible() and role(window) == wanted), None)


def boxes(dialog):
    """Each box by its label, which is its own or comes just before it."""
    controls = children(dialog)
    return {
        name(control if role(control) == CHECK_BOX else before): control
        for before, control in pairwise(controls)
        if role(control) in (CHECK_BOX, COMBO_BOX, TEXT)
    }


def answer(office, button, **texts):
    """Fill the dialog's boxes, by label, and press a button. Returns what the boxes held before."""
    dialog = eventually(lambda: showing(office, DIALOG))
    found = boxes(dialog)
    before = {label: box.getState() if role(box) == CHECK_BOX else box.getText() for label, box in found.items()}
    for label, text in texts.items():
        found[label].setState(1) if text is True else found[label].setText(text)
    click(next(control for control in children(dialog) if role(control) == PUSH_BUTTON and name(control) == button))
    return before


def dismiss_message(office):
    box = eventually(lambda: showing(office, ALERT))
    _, sentence, button = children(box)
    text = name(sentence)
    click(button)
    eventually(lambda: not showing(office, ALERT))
    return text


def wait_for_sheet(book, sheet):
    view = book.document.CurrentController
    eventually(lambda: view.ActiveSheet.Name == sheet and view.Frame.ContainerWindow.isEnabled())
