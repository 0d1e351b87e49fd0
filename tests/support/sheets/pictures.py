"""Pictures of sheets as LibreOffice prints them. Needs pdftoppm (poppler-utils) and ImageMagick."""

import subprocess
import tempfile
from pathlib import Path


def print_sheet(book, sheet, pdf):
    """Export one sheet's print area, as a PDF."""
    office = book.office
    areas = book.sheet(sheet).PrintAreas
    if not areas:
        raise ValueError(f"{sheet} has no print area")
    for name in book.sheet_names:
        if name != sheet:
            book.sheet(name).setPrintAreas([])
    book.document.storeToURL(pdf.resolve().as_uri(), office.properties(FilterName="calc_pdf_Export"))
    return pdf


def picture(office, workbook, sheet, png, *, dots_per_inch=130, pages=1):
    """The first printed pages of a sheet, trimmed and joined, in few enough colours to keep in the repository."""
    with tempfile.TemporaryDirectory() as folder, office.open(workbook) as book:
        pdf, page = print_sheet(book, sheet, Path(folder, "sheet.pdf")), Path(folder, "page")
        subprocess.run(["pdftoppm", "-png", "-l", str(pages), "-r", str(dots_per_inch), pdf, page], check=True)
        trim = [
            "-trim",
            "+repage",
            "-bordercolor",
            "white",
            "-border",
            "12",
            "-append",
            "+dither",
            "-colors",
            "96",
            "-strip",
        ]
        subprocess.run(["convert", *sorted(Path(folder).glob("page-*.png")), *trim, f"PNG8:{png}"], check=True)
    return png
