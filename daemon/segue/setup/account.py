"""Where the hosts and the system look, for one user."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

_ADOBE_AGENT = "Adobe/Adobe Desktop Common/RemoteComponents/UPI/UnifiedPluginInstallerAgent"
_AGENT = "UnifiedPluginInstallerAgent"


@dataclass(frozen=True)
class Account:
    system: str
    """As `sys.platform`."""
    folder: Path
    resolve_scripts: Path
    adobe_installer: Path | None
    python: Path

    @property
    def install_record(self) -> Path:
        """Not in SEGUE_HOME, which may change between one install and the next."""
        return self.folder / ".segue-install.json"

    @property
    def has_adobe_installer(self) -> bool:
        return self.adobe_installer is not None and self.adobe_installer.exists()

    @classmethod
    def of_user(cls, system: str = sys.platform) -> "Account":
        folder, python = Path.home(), Path(sys.executable)
        if system == "darwin":
            support = Path("Library/Application Support")
            scripts = folder / support / "Blackmagic Design/DaVinci Resolve/Fusion/Scripts"
            return cls(
                system, folder, scripts, "/" / support / _ADOBE_AGENT / f"{_AGENT}.app/Contents/macOS/{_AGENT}", python
            )
        if system == "win32":
            scripts = Path(os.environ["APPDATA"], "Blackmagic Design/DaVinci Resolve/Support/Fusion/Scripts")
            return cls(
                system, folder, scripts, Path(os.environ["COMMONPROGRAMFILES"], _ADOBE_AGENT, f"{_AGENT}.exe"), python
            )
        return cls(system, folder, folder / ".local/share/DaVinciResolve/Fusion/Scripts", None, python)
