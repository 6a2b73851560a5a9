"""The Lua sandbox of Resolve's free edition from 21.1."""

import os
import time
import uuid

from lupa import lua51

from tests.hosts.fake_resolve import Remote

_SANDBOX = """
io, require, package, ffi, debug, python = nil
os.execute, os.remove, os.rename = nil
print = function() end
jit = {os = "Linux"}
"""


class Sandbox:
    def __init__(self, app, preferences_file):
        self.lua = lua51.LuaRuntime(register_eval=False, register_builtins=False)
        self.preferences = {}
        self._remotes = self.lua.eval("{}")
        self._function = self.lua.eval("function(call) return function(...) return call(...) end end")
        self._object = self.lua.eval(
            "function(get) return setmetatable({}, {__index = function(_, k) return get(k) end}) end"
        )
        names = self.lua.globals()
        names.resolve = self._to_lua(Remote(app))
        names.bmd = self._to_lua(
            {"fileexists": os.path.exists, "wait": time.sleep, "createuuid": lambda: str(uuid.uuid4())}
        )
        names.fusion = self._to_lua(
            {
                "SetPrefs": lambda _, key, value: self.preferences.update({key: value}),
                "SavePrefs": lambda _: preferences_file.write_text(repr(self.preferences)),
                "GetPrefs": lambda _, key: self.preferences.get(key),
                "MapPath": lambda _, path: path.replace("Profile:", str(preferences_file.parent)),
            }
        )
        self.lua.execute(_SANDBOX)

    def run(self, script):
        """Gives what the Console shows."""
        try:
            self.lua.execute(script.read_bytes())
        except lua51.LuaError as error:
            return str(error).partition("\nstack traceback")[0]
        return ""

    def _to_lua(self, value):
        if isinstance(value, Remote):
            table = self._object(lambda name: self._member(value, name))
            self._remotes[table] = value._target
            return table
        if isinstance(value, list):
            return self.lua.table_from([self._to_lua(item) for item in value])
        if isinstance(value, dict):
            return self.lua.table_from({key: self._to_lua(item) for key, item in value.items()})
        return self._function(value) if callable(value) else value

    def _member(self, remote, name):
        member = getattr(remote, name)
        if not callable(member):
            return member
        return self._function(lambda _self, *arguments: self._to_lua(member(*map(self._from_lua, arguments))))

    def _from_lua(self, value):
        if lua51.lua_type(value) != "table":
            return value
        return self._remotes[value] or [self._from_lua(item) for item in value.values()]
