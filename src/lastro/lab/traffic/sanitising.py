"""Rewrites captured requests so that they hold no credential, and use the values that a new run is given."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from lastro.lab.services.credentials import is_credential_name, named_scalars, variable_for

SECRET_CHARACTERS_MIN = 6
"""A shorter secret is replaced only where its name shows it, as the same text elsewhere is likely to be chance."""
LONG_CHARACTERS = 16
_KEPT_HEADERS = ("accept", "accept-language", "content-type", "range", "prefer", "x-requested-with", "if-match")
_DROPPED_HEADER = re.compile(
    r":.*|sec-.*|proxy-.*|x-forwarded-.*|x-real-ip|forwarded|if-none-match|if-modified-since|host|origin|referer|te|dnt"
    r"|connection|keep-alive|upgrade.*|content-length|transfer-encoding|accept-encoding|user-agent|pragma|priority"
    r"|cache-control|cookie|expect|trace(parent|state)|baggage|sentry-trace"
)
"""Those that a browser or a proxy adds, and that would mean something else in a new run."""
_TOKEN = re.compile(
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]*|\b(?:[sr]k_(?:live|test)|gh[pousr]|xox[abp])[_-][\w-]{8,}|\b(?:AIza|AKIA)[\w-]{16,}"
)
"""Credentials that their form gives away: a JSON Web Token, and some common kinds of API key."""
_LIKE_A_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.:~-]{20,}")
_LIKE_A_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.~-]{12,}")
_OFTEN_SECRET = ("code", "key", "state", "nonce", "hash", "reset", "invite")
"""Names whose values are credentials if they are long and random."""
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?]+)=([^&;#]*)")
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s:]*:[^/@\s]+(?=@)")
_NAMED_IN_TEXT = (
    re.compile(r'name="([^"]+)"\r?\n(?:[^\r\n]+\r?\n)*\r?\n([^\r\n]*)'),
    re.compile(r"<(?:\w+:)?([\w-]+)(?: [^<>]*)?>(?:<!\[CDATA\[)?([^<]+?)(?:\]\]>)?<"),
    re.compile(r"""([\w-]{1,60})\\?["']?\s*[:=]\s*\\?["']([^"'\\]+)"""),
    re.compile(r"""([\w-]{1,60})\s*[:=]\s*([^\s"'&;,<>\\]+)"""),
)
"""A name and its value, in a multipart form, in XML, and in other text."""
_ID_NAME = re.compile(r"(?i:^|_|-)(?i:id|uuid|key|number|slug|ref|reference)$|[a-z]Id$")
_ESCAPE = "$${"


class Sanitiser:
    """Learns secrets from all the traffic first, since one may also stand where no name shows it."""

    def __init__(self, *, is_one_user: bool = True) -> None:
        """A log has the secrets of many users, which cannot each have a variable."""
        self._is_one_user = is_one_user
        self._secrets: dict[str, str] = {}
        """The variable for each secret."""
        self._issued: dict[str, str] = {}
        """The reference for each value that an earlier response gave."""
        self._resources: dict[str, dict[str, str]] = {}
        """As `_issued`, for the short ids that each path has created."""
        self._cookies: set[str] = set()
        self._sent: set[str] = set()
        self._uses: dict[str, int] = {}

    def add_secret(self, name: str, value: str, *, is_optional: bool = False) -> str:
        """Returns its variable. Another value under the same name gets another variable."""
        if not self._is_one_user:
            return variable_for(name)
        if value not in self._secrets:
            self._uses[name.casefold()] = uses = self._uses.get(name.casefold(), 0) + 1
            self._secrets[value] = variable_for(f"{name} {uses}" if uses > 1 else name, is_optional=is_optional)
        return self._secrets[value]

    def add_response(self, name: str, path: str, body: Any, cookies: Mapping[str, str], *, creates: bool) -> None:
        """Later requests refer to its tokens, its cookies and, if it `creates` something, its ids."""
        self._cookies.update(cookies)
        for cookie, value in cookies.items():
            if len(value) >= SECRET_CHARACTERS_MIN and re.fullmatch(r"[\w-]+", cookie):
                self._issued[value] = self._issued[unquote(value)] = f"${{{name}.cookies.{cookie}}}"
        for steps, value in named_scalars(body):
            if not steps or not all(re.fullmatch(r"[\w-]+", each) for each in steps):
                continue
            reference, text, is_id = f"${{{name}.json.{'.'.join(steps)}}}", str(value), _ID_NAME.search(steps[-1])
            if len(text) >= SECRET_CHARACTERS_MIN and is_credential_name(steps[-1]):
                # A response that repeats a password has not issued it.
                self._issued |= {} if text in self._sent else {text: reference}
            elif creates and is_id and len(text) >= LONG_CHARACTERS:
                self._issued.setdefault(text, reference)
            elif creates and steps[-1] == "id" and len(steps) <= 2:
                self._resources.setdefault(path.partition("?")[0].rstrip("/"), {}).setdefault(text, reference)

    def add_issued(self, value: str, reference: str) -> None:
        self._issued[value] = reference

    def path(self, path: str) -> str:
        def parameter(found: re.Match[str]) -> str:
            name, value = unquote_plus(found[1]), unquote_plus(found[2])
            cleaned = self.named(name, value)
            return found[0] if cleaned == value else f"{found[1]}={quote(str(cleaned), safe='${}:')}"

        start, mark, query = path.replace("${", "%24%7B").partition("?")
        segments = _PARAMETER.sub(parameter, start).split("/")
        for at, segment in enumerate(segments[:]):
            created = self._resources.get("/".join(start.split("/")[:at]), {}).get(segment)
            is_secret = at > 0 and is_credential_name(segments[at - 1]) and _LIKE_A_TOKEN.fullmatch(segment)
            segments[at] = created or (self.named(segments[at - 1], segment) if is_secret else self._known(segment))
        return "/".join(segments) + _PARAMETER.sub(parameter, mark + query)

    def headers(self, headers: Iterable[tuple[str, str]]) -> dict[str, str]:
        found, cookies = {}, []
        for name, value in headers:
            scheme, space, token = value.rpartition(" ") if name.lower() == "authorization" else ("", "", value)
            if name.lower() == "cookie":
                cookies += [each.strip().partition("=") for each in value.split(";") if "=" in each]
            elif _DROPPED_HEADER.fullmatch(name.lower()):
                continue
            elif name.lower() in _KEPT_HEADERS:
                found[name] = self.text(value)
            elif is_credential_name(name) or _LIKE_A_TOKEN.fullmatch(value):
                is_simple = re.fullmatch(r"\w*", scheme)
                found[name] = scheme + space + self._secret(name, token) if is_simple else self._secret(name, value)
            else:
                found[name] = self.text(value)
        for cookie, _, value in cookies:
            self.add_secret(f"cookie {cookie}", value, is_optional=True)
        # The cookie jar sends those that a response has set.
        if any(cookie not in self._cookies for cookie, _, _ in cookies):
            found["Cookie"] = variable_for("cookie", is_optional=True)
        return found

    def named(self, name: str, value: Any, *, is_secret: bool = False) -> Any:
        """A parameter, a form's field, or a value of JSON with all that it contains."""
        is_secret = is_secret or is_credential_name(name)
        is_secret |= name.lower() in _OFTEN_SECRET and isinstance(value, str) and bool(_LIKE_A_CODE.fullmatch(value))
        if (
            isinstance(value, dict)
            and isinstance(label := value.get("name", value.get("key")), str)
            and "value" in value
        ):
            others = {key: each for key, each in value.items() if key != "value"}
            return self.named(name, others) | {"value": self.named(label, value["value"], is_secret=is_secret)}
        if isinstance(value, dict):
            return {key: self.named(key, each, is_secret=is_secret) for key, each in value.items()}
        if isinstance(value, list):
            return [self.named(name, each, is_secret=is_secret) for each in value]
        if is_secret and type(value) in (str, int) and value != "":
            return self._secret(name, str(value))
        resource = re.sub(r"(?i)[_-]?id$", "", name).lower()
        for path, created in self._resources.items() if resource and resource != name.lower() else ():
            if path.rpartition("/")[2].lower().startswith(resource[:-1]) and str(value) in created:
                return created[str(value)]
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        text = text.replace("${", _ESCAPE)

        def named(found: re.Match[str]) -> str:
            if not is_credential_name(found[1]) or "${" in found[2]:
                return found[0]
            start, stop = (at - found.start() for at in found.span(2))
            return found[0][:start] + self._secret(found[1], found[2]) + found[0][stop:]

        for pattern in _NAMED_IN_TEXT:
            text = pattern.sub(named, text)
        return self._known(_USER_IN_URL.sub(lambda found: self._secret("user info", found[0]), text))

    def _secret(self, name: str, value: str) -> str:
        self._sent.add(value)
        return self._issued.get(value) or self.add_secret(name, value)

    def _known(self, text: str) -> str:
        """With every secret and issued value in it replaced."""
        if len(text) < SECRET_CHARACTERS_MIN:
            return text
        text = _TOKEN.sub(lambda found: self._secret("token", found[0]), text)
        known = {value: each for value, each in (self._secrets | self._issued).items() if value in text}
        for value in sorted((each for each in known if len(each) >= SECRET_CHARACTERS_MIN), key=len, reverse=True):
            parts = re.split(r"(\$\{[^{}]*\})", text)
            text = "".join(part if at % 2 else part.replace(value, known[value]) for at, part in enumerate(parts))
        return text

    def forget_responses(self) -> None:
        """Keeps the secrets, for a second pass over the same traffic."""
        self._issued, self._resources, self._cookies, self._sent = {}, {}, set(), set()
