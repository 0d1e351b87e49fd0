Option Explicit

' Excel's events: the pickers follow the selection, and the functions get their help in Insert Function.

Private WithEvents watchedExcel As Application
' MacroOptions fails while no workbook is showing, as when Excel starts, so this waits for the first one.
Private WithEvents excelEvents As Application

Private Sub Workbook_Open()
    Set watchedExcel = Application
#If Mac Then
#Else
    If Application.ActiveWorkbook Is Nothing Then
        Set excelEvents = Application
    Else
        AddHelp
    End If
#End If
End Sub

Private Sub Workbook_BeforeClose(Cancel As Boolean)
    LsqForgetBoxes
End Sub

Private Sub watchedExcel_SheetSelectionChange(ByVal Sh As Object, ByVal Target As Range)
    LsqRedraw False
End Sub

Private Sub watchedExcel_SheetActivate(ByVal Sh As Object)
    LsqRedraw False
End Sub

Private Sub watchedExcel_WorkbookActivate(ByVal Wb As Workbook)
    LsqRedraw False
End Sub

Private Sub watchedExcel_SheetChange(ByVal Sh As Object, ByVal Target As Range)
    LsqRedraw True
End Sub

Private Sub excelEvents_WorkbookActivate(ByVal Wb As Workbook)
    Set excelEvents = Nothing
    AddHelp
End Sub

' The functions work without their help, so no failure here is worth a dialog.
Private Sub AddHelp()
    Dim showing As Workbook
    On Error Resume Next
    DescribeFunctions
    If Err.Number <> 0 Then
        ' Some versions of Excel refuse to describe the functions of a hidden workbook.
        Set showing = Application.ActiveWorkbook
        ThisWorkbook.IsAddin = False
        DescribeFunctions
        ThisWorkbook.IsAddin = True
        showing.Activate
    End If
    ThisWorkbook.Saved = True
End Sub
