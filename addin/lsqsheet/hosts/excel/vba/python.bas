Option Explicit
Option Private Module

' Reaching Python. This stands in for xlwings' own module, which takes its settings from the active workbook and
' the files beside it, and puts workbook names on a command line. Here the builder fixes the one command that runs.

#If Mac Then
#Else
    #If Win64 Then
        Private Const DLL_NAME As String = "xlwings64-{xlwings version}.dll"
        Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings64-{xlwings version}.dll" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
    #Else
        Private Const DLL_NAME As String = "xlwings32-{xlwings version}.dll"
        Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings32-{xlwings version}.dll" (ByRef result As Variant, ByVal commandLine As String, ByVal mode As Long) As Long
    #End If
    Private Declare PtrSafe Function LoadLibrary Lib "kernel32" Alias "LoadLibraryA" (ByVal fileName As String) As LongPtr
    Private dllLoaded As Boolean
    Private retryAfter As Date
    Private startFailure As String
#End If

' What a worksheet function shows. It opens no dialog, whatever goes wrong.
Public Function FunctionResult(ByVal functionName As String, ByRef given As Variant) As Variant
#If Mac Then
    FunctionResult = Array(CVErr(xlErrNA), functionName & " needs Excel for Windows; on a Mac, use the buttons on the Least Squares tab.")
#Else
    Dim reply As Variant
    On Error GoTo failed
    ' A sheet of a thousand calls must not wait for a thousand failed starts.
    If Now < retryAfter Then
        reply = startFailure
    Else
        reply = PythonReply("worksheet_function", Array(functionName, PackedArguments(given)))
    End If
    If IsArray(reply) Then
        FunctionResult = Unpacked(reply)
    Else
        FunctionResult = Failure(functionName, CStr(reply))
    End If
    Exit Function
failed:
    FunctionResult = Failure(functionName, Explained(Err.Description))
#End If
End Function

' Hands a button's work to Python, and returns the sentence to show, if there is one. On a Mac the work is only
' started, since Excel cannot answer Python until this macro has ended.
Public Function SendPress(ByRef request As Variant) As String
#If Mac Then
    Dim fileName As String
    fileName = Environ("HOME") & "/{request file}"
    WriteRequest fileName, request
    On Error GoTo failed
    SendPress = AppleScriptTask("{script file}", "{script handler}", "start")
    Exit Function
failed:
    SendPress = NoPython(Err.Description)
    Kill fileName
#Else
    SendPress = PythonReply("button", Array(Application, request))
#End If
End Function

' What the pickers should show. Python needs nothing more of Excel for this, so even a Mac can wait for it.
Public Function SendPreview(ByRef request As Variant) As String
#If Mac Then
    Dim fileName As String
    fileName = Environ("HOME") & "/{preview file}"
    WriteRequest fileName, request
    On Error Resume Next
    SendPreview = AppleScriptTask("{script file}", "{preview handler}", "start")
    Kill fileName
#Else
    If Now >= retryAfter Then SendPreview = PythonReply("preview", Array(request))
#End If
End Function

' The DLL follows its reason with the command line, for which a cell has no room.
Private Function NoPython(ByVal reason As String) As String
    reason = Split(Replace(Replace(reason, vbCr, ""), vbLf, " ") & "Command:", "Command:")(0)
    NoPython = "lsqsheet could not start its Python (" & Left$(Trim$(reason), 150) & "){see the doctor}"
End Function

' xlwings' DLL puts the last line of a Python traceback first.
Public Function Explained(ByVal cause As String) As String
    Explained = "lsqsheet could not finish: " & Split(Replace(cause, vbCr, vbLf) & vbLf, vbLf)(0)
End Function

#If Mac Then
#Else
Private Function PythonReply(ByVal entry As String, ByRef arguments As Variant) As Variant
    Dim XLPy As Variant
    ' Once the DLL is loaded by its full path, Windows does not search any folder for it.
    If Not dllLoaded Then dllLoaded = (LoadLibrary(DllFolder() & "\" & DLL_NAME) <> 0)
    If Not dllLoaded Then
        startFailure = NoPython("Windows could not load " & DLL_NAME & ", with error " & Err.LastDllError)
    ElseIf XLPyDLLActivateAuto(XLPy, XLPyCommand(), 1) <> 0 Then
        startFailure = NoPython(CStr(XLPy))
    Else
        retryAfter = 0
        ' The inner brackets pass a copy, which COM need not send back.
        PythonReply = XLPy.CallUDF("lsqsheet.hosts.excel.calls", entry, (arguments))
        Exit Function
    End If
    retryAfter = Now + TimeSerial(0, 0, 10)
    PythonReply = startFailure
End Function

Private Function Failure(ByVal functionName As String, ByVal sentence As String) As Variant
    If functionName = "LSQ_FIT" Then
        Failure = Array(CVErr(xlErrValue), Left$(sentence, 255))
    Else
        Failure = CVErr(xlErrValue)
    End If
End Function
#End If
