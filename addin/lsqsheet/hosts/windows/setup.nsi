; The installer and the uninstaller. build.py gives CONTENTS, INSTALLER, VERSION, KILOBYTES and COMPRESSOR.
; With /S neither shows a window, and exit status 2 means that the job was not done.

Target amd64-unicode
SetCompressor /SOLID ${COMPRESSOR}
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\lsqsheet"  ; Its place under Installed apps.
!define MENU "$SMPROGRAMS\lsqsheet"
!define UNINSTALLER "uninstall-lsqsheet.exe"  ; Also the sign that a folder's runtime and licences are ours.
!define SCAN_SECONDS 30  ; A folder cannot be renamed while a virus scanner is still reading its new files.

Name "lsqsheet"
Caption "lsqsheet ${VERSION}"
BrandingText "lsqsheet ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\lsqsheet"

!define MUI_WELCOMEPAGE_TEXT "This adds =LSQ_FIT and the Least Squares buttons to Excel, and to LibreOffice Calc if \
    you have it.$\n$\nIt brings its own Python, installs for you alone, and needs no administrator.$\n$\n\
    Close Excel and LibreOffice before you go on."
!define MUI_FINISHPAGE_TEXT "Start Excel to see the Least Squares tab, or type =LSQ_FIT(B2:C6) beside your data.$\n$\n\
    If anything is amiss, choose lsqsheet doctor in the Start menu."
!insertmacro MUI_PAGE_WELCOME
!define MUI_PAGE_CUSTOMFUNCTION_PRE SkipOnUpgrade
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; There is one add-in, so there is one copy of lsqsheet: an upgrade goes where the last version is.
Function .onInit
  ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\${UNINSTALLER}"
    StrCpy $INSTDIR $0
  ${EndIf}
FunctionEnd

Function SkipOnUpgrade
  ${If} ${FileExists} "$INSTDIR\${UNINSTALLER}"
    Abort
  ${EndIf}
FunctionEnd

!macro Refuse SENTENCE
  MessageBox MB_OK|MB_ICONSTOP "${SENTENCE}" /SD IDOK
  Abort "${SENTENCE}"
!macroend

; Windows lets nobody write to a program that is running, or to an add-in that Excel has loaded.
!macro WaitUntilFree PATH
  ${DoWhile} ${FileExists} "${PATH}"
    ClearErrors
    FileOpen $0 "${PATH}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "lsqsheet is in use. Close Excel and LibreOffice, then press Retry." /SD IDCANCEL IDCANCEL`
      Abort "Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro WaitUntilUnused
  !insertmacro WaitUntilFree "$INSTDIR\runtime\python.exe"
  !insertmacro WaitUntilFree "$APPDATA\Microsoft\Excel\XLSTART\lsqsheet.xlam"
!macroend

; Runs __main__.py, and leaves its exit status in $0 and its words in $1.
!macro AddIns JOB
  nsExec::ExecToStack '"$INSTDIR\runtime\python.exe" -m lsqsheet.hosts.windows ${JOB}'
  Pop $0
  Pop $1
  DetailPrint $1
!macroend

Section
  ${IfNot} ${FileExists} "$INSTDIR\${UNINSTALLER}"
    ${If} ${FileExists} "$INSTDIR\runtime*"
    ${OrIf} ${FileExists} "$INSTDIR\licences"
    ${OrIf} ${FileExists} "$INSTDIR\lsqsheet.exe"
      !insertmacro Refuse "$INSTDIR has files that lsqsheet would replace. Choose an empty folder."
    ${EndIf}
  ${EndIf}
  !insertmacro WaitUntilUnused

  ; The uninstaller comes first, so that an installation that is cut short can be removed, or run again.
  SetOutPath "$INSTDIR"
  ClearErrors
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  ${If} ${Errors}
    !insertmacro Refuse "$INSTDIR cannot be written to. Choose a folder of your own."
  ${EndIf}
  WriteRegStr HKCU "${ENTRY}" DisplayName "lsqsheet"
  WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1

  ; The old version works until the new one is whole, and then none of its files stays behind.
  DetailPrint "Unpacking Python and lsqsheet"
  SetDetailsPrint textonly
  RMDir /r "$INSTDIR\runtime.new"
  RMDir /r "$INSTDIR\runtime.old"
  SetOutPath "$INSTDIR\runtime.new"
  File /r "${CONTENTS}/runtime/*"
  SetOutPath "$INSTDIR"
  ${For} $0 1 ${SCAN_SECONDS}
    Rename "$INSTDIR\runtime" "$INSTDIR\runtime.old"
    Rename "$INSTDIR\runtime.new" "$INSTDIR\runtime"
    ${IfNot} ${FileExists} "$INSTDIR\runtime.new"
      ${Break}
    ${EndIf}
    Sleep 1000
  ${Next}
  ${If} ${FileExists} "$INSTDIR\runtime.new"
    Rename "$INSTDIR\runtime.old" "$INSTDIR\runtime"
    RMDir /r "$INSTDIR\runtime.new"
    !insertmacro Refuse "Another program is using $INSTDIR\runtime. Close it, and install again."
  ${EndIf}
  RMDir /r "$INSTDIR\runtime.old"
  RMDir /r "$INSTDIR\licences"
  File "${CONTENTS}/lsqsheet.exe"
  SetOutPath "$INSTDIR\licences"
  File /r "${CONTENTS}/licences/*"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"

  SetOutPath "$PROFILE"  ; Where the shortcuts start.
  CreateDirectory "${MENU}"
  CreateShortcut "${MENU}\lsqsheet doctor.lnk" "$SYSDIR\cmd.exe" '/c ""$INSTDIR\lsqsheet.exe" doctor & pause"'
  CreateShortcut "${MENU}\lsqsheet command prompt.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"'
  SetDetailsPrint both

  DetailPrint "Adding the functions and buttons"
  !insertmacro AddIns install
  ${If} $0 != 0
    !insertmacro Refuse "The files are in place, but the add-in is not. $1"
  ${EndIf}
SectionEnd

Section Uninstall
  ; A copy of the uninstaller that is run from some other folder must delete nothing there.
  ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
  ${If} $0 != $INSTDIR
    !insertmacro Refuse "$INSTDIR is not where lsqsheet is installed. Remove it under Settings, Apps."
  ${EndIf}
  !insertmacro WaitUntilUnused

  ${If} ${FileExists} "$INSTDIR\runtime\python.exe"
    !insertmacro AddIns uninstall
    ${If} $0 != 0
    ${AndIf} ${Cmd} `MessageBox MB_YESNO|MB_ICONEXCLAMATION "$1$\n$\nRemove the rest all the same?" /SD IDNO IDNO`
      Abort "lsqsheet is still installed."
    ${EndIf}
  ${EndIf}

  ; Only what was installed goes: the folder stays if the user has saved anything in it.
  SetDetailsPrint textonly
  Delete "${MENU}\lsqsheet doctor.lnk"
  Delete "${MENU}\lsqsheet command prompt.lnk"
  RMDir "${MENU}"
  RMDir /r "$INSTDIR\runtime"
  RMDir /r "$INSTDIR\runtime.new"
  RMDir /r "$INSTDIR\runtime.old"
  RMDir /r "$INSTDIR\licences"
  Delete "$INSTDIR\lsqsheet.exe"
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${ENTRY}"
  SetDetailsPrint both
SectionEnd
