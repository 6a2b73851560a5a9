"""The plugins and installers, which a wheel carries inside the package and a clone keeps beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "plugins").is_dir() else _PACKAGE.parent.parent

PLUGINS = _ROOT / "plugins"
INSTALLERS = _ROOT / "installers"
