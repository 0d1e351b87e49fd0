' What the boxes hold, which table it was meant for, and what the pickers offer. boxes.py has their records.

Private Function BoxNames() As Variant
    BoxNames = Split({box names}, "|")
End Function

Private Function BoxLabel(ByVal place As Long) As String
    BoxLabel = Split({box labels}, "|")(place)
End Function

Private Function IsAmong(ByVal box As String, ByVal boxes As String) As Boolean
    IsAmong = InStr("|" & boxes & "|", "|" & box & "|") > 0
End Function

Private Function BoxPlace(ByVal box As String) As Long
    Dim boxes As Variant, place As Long
    boxes = BoxNames()
    For place = 0 To LAST_BOX
        If boxes(place) = box Then BoxPlace = place
    Next place
End Function

' A reset of VBA empties every variable, but not the boxes, so their text is also kept among VBA's saved settings.
' Keeping it in a cell would clear the user's Undo. One cell is written, as Excel starts, to tell two Excels apart.
Private Sub NameThisSession()
    On Error Resume Next
    ThisWorkbook.Worksheets(1).Cells(1, 4).Value2 = "Boxes " & CLng(Timer * 1000)
    ThisWorkbook.Saved = True
End Sub

Private Function SessionName() As String
    SessionName = ThisWorkbook.Worksheets(1).Cells(1, 4).Value2
End Function

Public Sub LsqForgetBoxes()
    On Error Resume Next
    DeleteSetting "lsqsheet", SessionName()
End Sub

Private Function BoxText(ByVal place As Long) As String
    If loadedRibbon Is Nothing Then
        BoxText = GetSetting("lsqsheet", SessionName(), CStr(place), "")
    Else
        BoxText = typedText(place)
    End If
End Function

Private Sub KeepText(ByVal place As Long, ByVal text As String)
    typedText(place) = text
    typedForTable(place) = ""
    On Error Resume Next
    SaveSetting "lsqsheet", SessionName(), CStr(place), text
    typedForTable(place) = TableKey(SelectedData())
    LsqRedraw True
End Sub

' A table is known by the place and the content of its first row, so it may grow and be edited.
Private Function TableKey(ByVal data As Range) As String
    Dim firstRow As Range, across As Long, key As String
    Set firstRow = data.Areas(1).Rows(1)
    key = data.Worksheet.Parent.Name & "|" & data.Worksheet.Name & "|" & firstRow.Address
    For across = 1 To IIf(firstRow.Columns.Count < 50, firstRow.Columns.Count, 50)
        key = key & "|" & CStr(firstRow.Cells(1, across).Value2)
    Next across
    TableKey = key
End Function

' A model suits any table. A column or an option that was chosen for one is used for another only if the user says so.
Private Function IsLeftOver(ByVal place As Long, ByVal table As String) As Boolean
    If IsAmong(BoxNames()(place), {model boxes}) Then Exit Function
    IsLeftOver = (BoxText(place) <> "" And typedForTable(place) <> table)
End Function

' A name and a text for each box, or Empty if the user cancels.
Private Function BoxesForTable(ByVal table As String) As Variant
    Dim packed As Variant, place As Long, listing As String, answer As Long
    For place = 0 To LAST_BOX
        If IsLeftOver(place, table) Then listing = listing & vbLf & BoxLabel(place) & ": " & Left$(BoxText(place), 40)
    Next place
    If listing <> "" Then
        answer = MsgBox("These were chosen while other cells were selected. Use them for this table?" & vbLf & listing, vbYesNoCancel + vbQuestion + vbDefaultButton2, "lsqsheet")
        If answer = vbCancel Then Exit Function
    End If
    packed = PackedBoxes()
    For place = 0 To LAST_BOX
        If Not IsLeftOver(place, table) Or answer = vbYes Then
            typedForTable(place) = table
        Else
            packed(place) = Array(BoxNames()(place), "")
            ' After a reset the box cannot be emptied, so its text stays, to be asked about again.
            If Not loadedRibbon Is Nothing Then KeepText place, ""
        End If
    Next place
    BoxesForTable = packed
End Function

Private Function PackedBoxes() As Variant
    Dim packed() As Variant, boxes As Variant, place As Long
    boxes = BoxNames()
    ReDim packed(0 To LAST_BOX)
    For place = 0 To LAST_BOX
        packed(place) = Array(boxes(place), BoxText(place))
    Next place
    PackedBoxes = packed
End Function

' What a box shows while it is empty, and then the entries of its list.
Private Function Picker(ByVal box As String, ByVal listIsOpen As Boolean) As Variant
    Dim record As Variant
    Picker = Array("")
    If Not IsAmong(box, {picker boxes}) Then Exit Function
    For Each record In Split(CurrentPreview(listIsOpen), Chr$(30))
        If InStr(record, box & Chr$(31)) = 1 Then Picker = Split(Mid$(record, Len(box) + 2), Chr$(31))
    Next record
End Function

' Python is asked once for each table. It is no fault if nothing can be previewed: the buttons give the reasons.
Private Function CurrentPreview(ByVal listIsOpen As Boolean) As String
    Dim data As Range, key As String
    On Error GoTo failed
    Set data = SelectedData()
    key = TableKey(data) & data.Address
    If key <> previewed Then
        If Not listIsOpen Then
            If Not IsQuickToPreview(data) Then Exit Function
        End If
        previewText = ""
        previewed = key
        previewText = SendPreview(Array(PackedBoxes(), PackedRange(data, True)))
    End If
    CurrentPreview = previewText
failed:
End Function

' On a Mac nothing is quick, as Python starts anew each time.
Private Function IsQuickToPreview(ByVal data As Range) As Boolean
#If Mac Then
    IsQuickToPreview = False
#Else
    Dim used As Range
    Set used = Application.Intersect(data, data.Worksheet.UsedRange)
    If Not used Is Nothing Then IsQuickToPreview = (used.CountLarge > 1 And used.CountLarge <= MOST_CELLS_PREVIEWED)
#End If
End Function
