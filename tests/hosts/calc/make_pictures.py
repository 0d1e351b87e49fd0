"""Remake the manual's pictures of Calc: python -m tests.hosts.calc.make_pictures"""

from tests.support.calc import eventually, profile_with_extension, select
from tests.support.calc.screen import fill_screen, screen, screenshot
from tests.support.calc.window import DIALOG, answer, boxes, click, showing, toolbar
from tests.support.examples import TEXTBOOK
from tests.support.libreoffice import Office
from tests.support.shared import ROOT

PENDULUM = [
    ["Length (m)", "Period (s)", "Error (s)"],
    *([length, period, 0.01] for length, period in ((0.2, 0.905), (0.4, 1.26), (0.6, 1.561), (0.8, 1.79), (1, 2.01))),
]


def keep(picture, name, edges):
    picture.crop(edges).quantize(96).save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def main():
    with screen() as display, profile_with_extension() as profile, Office(profile=profile, display=display) as office:
        with office.new() as book:
            fill_screen(book)
            book.set("B1", [["Hours", "Score"], *TEXTBOOK])
            book.enter("E1:K12", "=LSQ_FIT(B1:C6)", array=True)
            for columns, width in (("A1:D1", 1400), ("E1", 7600), ("F1:K1", 2600)):
                book.range(columns).Columns.Width = width
            select(book, "E1")
            keep(screenshot(office, display), "calc-window", (0, 0, 1240, 345))
        with office.new() as book:
            fill_screen(book)
            book.set("A1", PENDULUM)
            select(book, "A2")
            click(toolbar(book)["Residual table…"])
            dialog = eventually(lambda: showing(office, DIALOG))
            for label, text in {"Uncertainty": "Error (s)", "Model": "2*PI()*SQRT(x/g)"}.items():
                boxes(dialog)[label].setFocus()
                boxes(dialog)[label].setText(text)
                screenshot(office, display)
            place, size = dialog.getAccessibleContext().getLocationOnScreen(), dialog.getPosSize()
            edges = place.X, place.Y, place.X + size.Width, place.Y + size.Height
            keep(screenshot(office, display), "calc-dialog", edges)
            answer(office, "Cancel")
            eventually(lambda: not showing(office, DIALOG))


if __name__ == "__main__":
    main()
