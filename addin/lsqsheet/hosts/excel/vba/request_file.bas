' A Mac has no COM, so a button's request travels in a file: one ASCII word for each value. mac.py reads it.

#If Mac Then
Private Sub WriteRequest(ByVal fileName As String, ByRef request As Variant)
    Dim channel As Integer, cause As String
    channel = FreeFile
    Open fileName For Output As #channel
    On Error GoTo failed
    WriteValue channel, request
    Close #channel
    Exit Sub
failed:
    cause = Err.Description
    Close #channel
    Kill fileName
    Err.Raise vbObjectError + 513, , cause
End Sub

Private Sub WriteValue(ByVal channel As Integer, ByRef content As Variant)
    Dim down As Long, across As Long, wide As Long
    If Not IsArray(content) Then
        Print #channel, WordFor(content)
        Exit Sub
    End If
    ' Only a table of cells has a second dimension.
    On Error Resume Next
    wide = UBound(content, 2)
    On Error GoTo 0
    Print #channel, "[" & (UBound(content, 1) - LBound(content, 1) + 1)
    For down = LBound(content, 1) To UBound(content, 1)
        If wide = 0 Then
            WriteValue channel, content(down)
        Else
            Print #channel, "[" & wide
            For across = 1 To wide
                Print #channel, WordFor(content(down, across))
            Next across
        End If
    Next down
End Sub

Private Function WordFor(ByRef content As Variant) As String
    Select Case VarType(content)
        Case vbEmpty: WordFor = "_"
        Case vbString: WordFor = "t" & Hexadecimal(content)
        Case vbBoolean: WordFor = "b" & Abs(CLng(content))
        Case vbError: WordFor = "e" & CLng(content)
        Case Else: WordFor = "n" & Digits(CDbl(content))
    End Select
End Function

' Str writes a point in every locale, but only 15 digits, so what it drops follows after a comma.
Private Function Digits(ByVal number As Double) As String
    Digits = Trim$(Str$(number)) & "," & Trim$(Str$(number - Val(Str$(number))))
End Function

' The text's own UTF-16 bytes. Microsoft's reference warns against AscW on a Mac.
Private Function Hexadecimal(ByVal letters As String) As String
    Dim raw() As Byte, position As Long, codes As String
    If letters = "" Then Exit Function
    raw = letters
    For position = 0 To UBound(raw)
        codes = codes & Right$("0" & Hex$(raw(position)), 2)
    Next position
    Hexadecimal = codes
End Function
#End If
