@echo off
rem Double-click this file to start the server. Arguments go to "rollseal serve".
setlocal
title Rollseal
pushd "%~dp0"
if not exist run.py goto still_packed

set python=
call :try py
call :try python
call :try python3
if not defined python goto no_python

call %python% run.py serve %*
if "%errorlevel%"=="0" exit /b 0
echo Rollseal has stopped. The lines above say why.
goto failed

:try
rem Only running it tells a Python from the Microsoft Store's stub, which has the same name.
if defined python exit /b
call %1 -c "import sys; sys.exit(sys.version_info < (3, 11))" >nul 2>nul
if "%errorlevel%"=="0" set python=%1
exit /b

:still_packed
echo This file needs the rest of Rollseal's folder beside it.
echo If that is a ZIP file, right-click it, choose Extract All, and start from the new folder.
goto failed

:no_python
echo Rollseal needs Python 3.11 or later. Get it from https://www.python.org/downloads/
echo Install it, and then double-click this file again.

:failed
echo Press Enter to close this window.
pause >nul
exit /b 1
