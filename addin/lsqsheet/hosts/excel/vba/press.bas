' The work of a button. Python and lsqsheet doctor reach LsqPress, LsqCalculate, LsqFinish and LsqOpenTemplate through
' Application.Run.

' Does a button's work, and returns the sentence to show, if there is one. Private keeps it out of Insert Function.
Private Function LsqPress(ByVal action As String, Optional ByVal withBoxes As Boolean) As String
    Dim bookName As String, sheetName As String, areas As Variant, sentence As String, readsCells As Boolean
    Dim boxes As Variant
    On Error GoTo failed
    templateWanted = (Left$(action, 9) = "template:")
    readsCells = (action <> "help" And Not templateWanted)
    If readsCells Then sentence = Obstacle(action)
    If sentence <> "" Then
        LsqPress = sentence
        Exit Function
    End If
    If readsCells And withBoxes And action <> "refit" Then
        boxes = BoxesForTable(TableKey(SelectedData()))
        If IsEmpty(boxes) Then Exit Function
    End If
    ' Esc then leads to the handler below, not to the debugger.
    Application.EnableCancelKey = xlErrorHandler
    RememberStatus
    Application.StatusBar = STATUS_PREFIX & "working..."
    If readsCells Then
        bookName = ActiveWorkbook.Name
        sheetName = ActiveSheet.Name
        If action = "refit" Then
            LsqCalculate bookName, sheetName
            areas = PackedRange(ActiveSheet.Range(ActiveSheet.Cells(1, 1), LastUsedCell(ActiveSheet)), True, True)
        Else
            areas = PackedRange(SelectedData(), True)
        End If
    End If
    sentence = SendPress(Array(action, ThisWorkbook.Name, bookName, sheetName, boxes, areas))
finished:
    RestoreStatus
    LsqPress = sentence
    Exit Function
failed:
    sentence = Explained(Err.Description)
    Resume finished
End Function

' Under manual calculation, one sheet is brought up to date. xlwings can only calculate every open workbook.
Public Sub LsqCalculate(ByVal bookName As String, ByVal sheetName As String)
    If Application.Calculation <> xlCalculationManual Then Exit Sub
    Application.Workbooks(bookName).Worksheets(sheetName).Calculate
End Sub

' On a Mac, Python works after LsqPress has ended, and calls this when it is done.
Public Sub LsqFinish(Optional ByVal sentence As String)
    RestoreStatus
    Say sentence
End Sub

' Only in answer to the Templates menu: a shape in any workbook can name a macro and its argument.
Public Sub LsqOpenTemplate(ByVal fileName As String)
    If Not templateWanted Then Exit Sub
    templateWanted = False
    Application.Workbooks.Add fileName
End Sub

Private Function Obstacle(ByVal action As String) As String
    If ActiveWorkbook Is Nothing Then
        Obstacle = "There is no workbook to work on; open one, or click Enable Editing if yours is in Protected View."
    ElseIf action = "refit" Then
        If TypeName(ActiveSheet) <> "Worksheet" Then
            Obstacle = "Refit works on a report sheet; go to one and try again."
        ElseIf ActiveSheet.ProtectContents Then
            Obstacle = "This sheet is protected, so its estimates cannot change; unprotect it on the Review tab."
        End If
    ElseIf TypeName(Selection) <> "Range" Then
        Obstacle = "A chart or a shape is selected; select the cells that hold your data, or one cell among them."
    ElseIf ActiveWorkbook.ProtectStructure Then
        Obstacle = "This workbook's structure is protected, so no sheet can be added; unprotect it on the Review tab."
    ElseIf ActiveSheet.Rows.Count < 1048576 Then
        Obstacle = "This workbook is in the old .xls format, which cannot take the new sheet; save it as .xlsx and reopen it."
    ElseIf ActiveSheet.ProtectContents And Selection.CountLarge = 1 Then
        Obstacle = "Excel cannot find the table around one cell of a protected sheet; select all of your data."
    End If
End Function

Private Function SelectedData() As Range
    Dim chosen As Range
    Set chosen = Selection
    If chosen.CountLarge > 1 Then
        Set SelectedData = chosen
    ElseIf chosen.ListObject Is Nothing Then
        Set SelectedData = chosen.CurrentRegion
    Else
        Set SelectedData = chosen.ListObject.Range
    End If
End Function

' StatusBar is False while Excel has control of it, and may hold our own text from work that is still going on.
Private Sub RememberStatus()
    Dim shown As Variant
    shown = Application.StatusBar
    statusBefore = ""
    If VarType(shown) = vbString Then
        If Left$(shown, Len(STATUS_PREFIX)) <> STATUS_PREFIX And UCase$(shown) <> "FALSE" Then statusBefore = shown
    End If
End Sub

Private Sub RestoreStatus()
    On Error Resume Next
    If statusBefore = "" Then
        Application.StatusBar = False
    Else
        Application.StatusBar = statusBefore
    End If
End Sub

Private Sub Say(ByVal sentence As String)
    If sentence <> "" Then MsgBox sentence, vbExclamation, "lsqsheet"
End Sub
