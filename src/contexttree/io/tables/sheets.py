"""A spreadsheet as CSV, so that titles, empty rows and cells follow the same rules in both."""

import csv
import io
import re
import unicodedata

from contexttree.errors import DataError
from contexttree.io.files import Document
from contexttree.io.options import flag


def sheet_as_text(document: Document, wanted: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(document.content))
        names = [name for name in book.sheet_names if wanted is None or name.casefold() == wanted.casefold()]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except CalamineError as error:
        raise DataError(f"{document.name} is no spreadsheet, or is damaged: {error}") from None
    if len(filled := [sheet for sheet in sheets if sheet.height]) != 1:
        raise DataError(
            f"{document.name} has the sheets {book.sheet_names}: name one with data as the {flag('sheet')}"
        )
    sheet, text = filled[0], io.StringIO()
    text.write("\n" * (sheet.start or (0, 0))[0])  # so that rows keep their numbers
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(sheet.to_python())
    # Every number in a sheet is a float, but a year in a header must be 1993 and not 1993.0.
    spelled = re.sub(r'((?:"[^"]*",?)+)|\.0(?=[,\n])', r"\1", text.getvalue())
    return unicodedata.normalize("NFC", spelled)
