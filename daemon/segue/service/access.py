"""Who may call: the token, one-visit tickets for a browser, and signed keys for pictures."""

import hmac
import secrets
import time

_TICKET_SECONDS = 600
_KEY_SECONDS = 1800


class Access:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._tickets: dict[str, float] = {}

    def admits(self, authorization: str) -> bool:
        return _same(authorization, f"Bearer {self.token}")

    def new_ticket(self) -> str:
        """An address ends up in a command line and in the browser's history, where the token must not."""
        now, ticket = time.time(), secrets.token_urlsafe(24)
        self._tickets = {one: end for one, end in self._tickets.items() if end > now} | {ticket: now + _TICKET_SECONDS}
        return ticket

    def redeem(self, ticket: str) -> bool:
        return self._tickets.pop(ticket, 0) > time.time()

    def media_key(self, media_id: str) -> str:
        """It stays the same for half an hour at a time, and is good for at least that long."""
        return self._signed(media_id, str((int(time.time()) // _KEY_SECONDS + 2) * _KEY_SECONDS))

    def media_of(self, key: str) -> str | None:
        media_id, _, rest = key.partition(".")
        expiry = rest.partition(".")[0]
        return media_id if _same(key, self._signed(media_id, expiry)) and int(expiry) > time.time() else None

    def _signed(self, media_id: str, expiry: str) -> str:
        claim = f"{media_id}.{expiry}"
        return f"{claim}.{hmac.digest(self.token.encode(), claim.encode(errors='replace'), 'sha256').hex()[:32]}"


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode(errors="replace"))
