Option Explicit

' The Least Squares tab's callbacks. With boxes.bas and press.bas this is one module, whose variables must come first.

Private Const STATUS_PREFIX As String = "lsqsheet: "
Private Const LAST_BOX As Long = {last box}
' A larger table is previewed only when a list is opened, so that moving about in it stays quick.
Private Const MOST_CELLS_PREVIEWED As Long = 20000
Private loadedRibbon As IRibbonUI
Private typedText(0 To LAST_BOX) As String
Private typedForTable(0 To LAST_BOX) As String
Private previewed As String
Private previewText As String
Private statusBefore As String
Private templateWanted As Boolean

Public Sub LsqRibbonLoaded(ribbon As IRibbonUI)
    Set loadedRibbon = ribbon
    NameThisSession
End Sub

' An empty picker shows, in brackets, the column that would be taken.
Public Sub LsqBoxText(control As IRibbonControl, ByRef text)
    text = BoxText(BoxPlace(control.Tag))
    If text = "" Then text = Picker(control.Tag, False)(0)
End Sub

Public Sub LsqBoxChanged(control As IRibbonControl, text As String)
    If text = {automatic} Or text = Picker(control.Tag, False)(0) Then
        KeepText BoxPlace(control.Tag), ""
    Else
        KeepText BoxPlace(control.Tag), text
    End If
End Sub

Public Sub LsqBoxIsTicked(control As IRibbonControl, ByRef pressed)
    pressed = (BoxText(BoxPlace(control.Tag)) <> "")
End Sub

Public Sub LsqBoxTicked(control As IRibbonControl, pressed As Boolean)
    KeepText BoxPlace(control.Tag), IIf(pressed, "TRUE", "")
End Sub

Public Sub LsqItemCount(control As IRibbonControl, ByRef count)
    count = UBound(Picker(control.Tag, True))
End Sub

Public Sub LsqItemLabel(control As IRibbonControl, index As Integer, ByRef label)
    Dim entries As Variant
    entries = Picker(control.Tag, True)
    label = ""
    If index < UBound(entries) Then label = entries(index + 1)
End Sub

Public Sub LsqButtonPressed(control As IRibbonControl)
    Say LsqPress(control.Tag, True)
End Sub

' Excel asks again for the text of the boxes only when it comes to draw them, so this costs nothing on other tabs.
' Each window has a ribbon of its own, and all must show what the buttons will use.
Public Sub LsqRedraw(ByVal afterChange As Boolean)
    If afterChange Then previewed = ""
    On Error Resume Next
    loadedRibbon.Invalidate
End Sub
