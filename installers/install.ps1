# Installs Segue for this user on Windows. It needs neither Python nor administrator rights.
# Run install.cmd in Segue's installers folder, or in a bundle from `segue bundle`, which needs no network.
$ErrorActionPreference = "Stop"
$program = Join-Path $env:LOCALAPPDATA "Segue Program"
$venv = Join-Path $program "venv"
$segue = Join-Path $venv "Scripts\segue.exe"

function Invoke-Step([string]$command, [string[]]$arguments) {
    & $command @arguments
    if ($LASTEXITCODE -ne 0) { throw "$command failed. See its message above." }
}

if (Test-Path -LiteralPath $segue) { & $segue stop }

$wheels = Join-Path $PSScriptRoot "wheels"
if (Test-Path -LiteralPath $wheels) {
    $version = (Get-Content -LiteralPath (Join-Path $PSScriptRoot "python-version")).Trim()
    if (-not (Get-Command py -ErrorAction SilentlyContinue)) { throw "This bundle needs Python $version. Install it, and run this again." }
    Invoke-Step py @("-$version", "-m", "venv", "--clear", $venv)
    Invoke-Step (Join-Path $venv "Scripts\python.exe") @("-m", "pip", "install", "--no-index", "--find-links", $wheels, "segue")
    Invoke-Step $segue @("install", "--models", (Join-Path $PSScriptRoot "models"))
} else {
    $uv = Join-Path $program "uv\uv.exe"
    if (-not (Test-Path -LiteralPath $uv)) {
        $env:UV_UNMANAGED_INSTALL = Join-Path $program "uv"
        Invoke-RestMethod https://astral.sh/uv/install.ps1 | Invoke-Expression
    }
    $env:UV_PYTHON_INSTALL_DIR = Join-Path $program "python"
    Invoke-Step $uv @("venv", "--clear", "--seed", "--python", "3.11", $venv)
    # The usual torch for Windows has no CUDA. This reads the NVIDIA driver's version, and takes the build that suits it.
    Invoke-Step $uv @("pip", "install", "--python", $venv, "--torch-backend", "auto", (Split-Path $PSScriptRoot))
    Invoke-Step $segue @("install")
}
Write-Host "Segue is installed. Its command is $segue"
