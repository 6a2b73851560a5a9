"""Replies for Resolve's sandboxed Lua, which can read a file only by running it."""


def lua_chunk(value: object) -> bytes:
    return f"return {lua_literal(value)}\n".encode("ascii")


def lua_literal(value: object) -> str:
    match value:
        case str():
            # Every byte that is not a letter or a digit is spelt as a number, so no name can end the string.
            return '"' + "".join(chr(b) if bytes([b]).isalnum() else f"\\{b:03}" for b in value.encode()) + '"'
        case dict():
            return "{" + ",".join(f"[{lua_literal(key)}]={lua_literal(item)}" for key, item in value.items()) + "}"
        case list():
            return "{" + ",".join(map(lua_literal, value)) + "}"
        case bool() | int() | float():
            return str(value).lower()
    return "nil"
