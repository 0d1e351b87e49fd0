"""Reading the report that is showing in the simulated Excel."""


def row_of(excel, label):
    sheet = excel.api.ActiveSheet
    return next(row for row in range(1, 200) if sheet.Cells(row, 1).Value2 == label)


def values(excel, label, columns="B:I"):
    row = row_of(excel, label)
    return list(excel.api.Range(columns.replace(":", f"{row}:") + str(row)).Value2[0])
