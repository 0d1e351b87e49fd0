' Cells on their way to Python and back. wire.py is the other end.

Public Function PackedArguments(ByRef given As Variant) As Variant
    Dim packed() As Variant, last As Long, position As Long
    For position = 0 To UBound(given)
        If Not IsMissing(given(position)) Then last = position
    Next position
    ReDim packed(0 To last)
    For position = 0 To last
        If IsObject(given(position)) Then
            packed(position) = Array("range", PackedRange(given(position), False))
        ElseIf IsMissing(given(position)) Then
            packed(position) = Array("value", Empty)
        Else
            packed(position) = Array("value", given(position))
        End If
    Next position
    PackedArguments = packed
End Function

' For each area: its top row, its left column, its values, its number formats, the formulas that may be totals, which of
' its rows a filter hides, and whether its dates count from 1904. A function takes hidden rows too, as SLOPE does; a
' button takes what the user sees.
Public Function PackedRange(ByVal block As Range, ByVal asSeen As Boolean, Optional ByVal valuesOnly As Boolean) As Variant
    Dim formats As Variant, formulas As Variant
    Dim packed() As Variant, area As Range, hiddenRows As Variant, position As Long, filtered As Boolean
    If asSeen Then filtered = IsFiltered(block.Worksheet)
    ReDim packed(0 To block.Areas.Count - 1)
    For position = 0 To UBound(packed)
        Set area = CutToUsed(block.Areas(position + 1))
        If filtered Then hiddenRows = RowsHidden(area)
        If Not valuesOnly Then formats = PartsOf(area, False)
        If Not valuesOnly Then formulas = PartsOf(area, True)
        packed(position) = Array(area.Row, area.Column, CellValues(area), formats, formulas, hiddenRows, block.Worksheet.Parent.Date1904)
    Next position
    PackedRange = packed
End Function

' Python adds a last row, as xlwings would flatten a result of one row, and sends an error value as a Long.
Public Function Unpacked(ByRef reply As Variant) As Variant
    Dim table() As Variant, down As Long, across As Long
    ReDim table(0 To UBound(reply, 1) - 1, 0 To UBound(reply, 2))
    For across = 0 To UBound(table, 2)
        For down = 0 To UBound(table, 1)
            If VarType(reply(down, across)) = vbLong Then
                table(down, across) = CVErr(reply(down, across))
            Else
                table(down, across) = reply(down, across)
            End If
        Next down
    Next across
    If UBound(table, 1) = 0 And UBound(table, 2) = 0 Then
        Unpacked = table(0, 0)
    Else
        Unpacked = table
    End If
End Function

Public Function LastUsedCell(ByVal page As Worksheet) As Range
    With page.UsedRange
        Set LastUsedCell = .Cells(.Rows.Count, .Columns.Count)
    End With
End Function

' A smaller range stays whole, so that a result keeps the shape of its argument.
Private Function CutToUsed(ByVal area As Range) As Range
    Dim tall As Long, wide As Long
    tall = area.Rows.Count
    wide = area.Columns.Count
    If tall > 10000 Then tall = Clamped(LastUsedCell(area.Worksheet).Row - area.Row + 1, tall)
    If wide > 255 Then wide = Clamped(LastUsedCell(area.Worksheet).Column - area.Column + 1, wide)
    Set CutToUsed = area.Resize(tall, wide)
End Function

Private Function Clamped(ByVal wanted As Long, ByVal most As Long) As Long
    Clamped = wanted
    If wanted > most Then Clamped = most
    If wanted < 1 Then Clamped = 1
End Function

' The totals row of a table is no point, whether or not it has a label.
Private Sub ClearTotals(ByVal area As Range, ByRef content As Variant)
    Dim table As ListObject, totals As Range, across As Long
    For Each table In area.Worksheet.ListObjects
        Set totals = Nothing
        If table.ShowTotals And area.Rows.Count > 1 Then Set totals = Application.Intersect(table.TotalsRowRange, area)
        If Not totals Is Nothing Then
            For across = 1 To totals.Columns.Count
                content(totals.Row - area.Row + 1, totals.Column - area.Column + across) = Empty
            Next across
        End If
    Next table
End Sub

' A sheet's FilterMode tells of a table's filter only while the active cell is in that table.
Private Function IsFiltered(ByVal page As Worksheet) As Boolean
    Dim table As ListObject
    IsFiltered = page.FilterMode
    For Each table In page.ListObjects
        If Not table.AutoFilter Is Nothing Then
            If table.AutoFilter.FilterMode Then IsFiltered = True
        End If
    Next table
End Function

Private Function RowsHidden(ByVal area As Range) As Variant
    Dim flags() As Variant, down As Long
    ReDim flags(1 To area.Rows.Count)
    For down = 1 To UBound(flags)
        flags(down) = area.Rows(down).EntireRow.Hidden
    Next down
    RowsHidden = flags
End Function

' Value2 gives every number whole, where Value rounds currency to four places.
Private Function CellValues(ByVal area As Range) As Variant
    Dim exact As Variant
    exact = AsTable(area.Value2)
    ClearTotals area, exact
    CellValues = exact
End Function

' Either the parts that have a format, each as its code and its edges, as nothing else tells a time from a number; or
' the foot of each block of formulas, as its corner and its formulas.
Private Function PartsOf(ByVal area As Range, ByVal withFormulas As Boolean) As Variant
    Dim found As Collection, packed() As Variant, part As Variant, position As Long
    Set found = New Collection
    FindParts found, area, withFormulas, 0, 0
    If found.Count = 0 Then Exit Function
    ReDim packed(0 To found.Count - 1)
    For Each part In found
        packed(position) = part
        position = position + 1
    Next part
    PartsOf = packed
End Function

' Either property is Null where cells differ. Halving such a part takes a few calls for a column, not one for each cell.
Private Sub FindParts(ByVal found As Collection, ByVal part As Range, ByVal withFormulas As Boolean, ByVal down As Long, ByVal across As Long)
    Dim common As Variant, tall As Long, wide As Long, above As Long
    tall = part.Rows.Count
    wide = part.Columns.Count
    If withFormulas Then common = part.HasFormula Else common = part.NumberFormat
    If IsNull(common) Then
        If wide > 1 Then
            FindParts found, part.Resize(tall, wide \ 2), withFormulas, down, across
            FindParts found, part.Cells(1, wide \ 2 + 1).Resize(tall, wide - wide \ 2), withFormulas, down, across + wide \ 2
        ElseIf tall > 1 Then
            FindParts found, part.Resize(tall \ 2, 1), withFormulas, down, across
            FindParts found, part.Cells(tall \ 2 + 1, 1).Resize(tall - tall \ 2, 1), withFormulas, down + tall \ 2, across
        End If
    ElseIf Not withFormulas Then
        If common <> "General" Then found.Add Array(common, down, down + tall, across, across + wide)
    ElseIf common Then
        If tall > {rows of totals} Then above = tall - {rows of totals}
        found.Add Array(down + above, across, AsTable(part.Cells(above + 1, 1).Resize(tall - above, wide).Formula))
    End If
End Sub

Private Function AsTable(ByRef content As Variant) As Variant
    Dim table(1 To 1, 1 To 1) As Variant
    If IsArray(content) Then
        AsTable = content
    Else
        table(1, 1) = content
        AsTable = table
    End If
End Function
