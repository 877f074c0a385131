"""Recognises credentials, and keeps them out of what is recorded."""

import hashlib
import html
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, quote_plus

from lastro.core.names import field_name

SECRET_CHARACTERS_MIN, ISSUED_CHARACTERS_MIN = 4, 16
"""The shortest variable's value, and the shortest cookie or token from a service, that is concealed."""
PLACEHOLDER_DIGITS = 12
HTML_FIELD = re.compile(r"""name=["']([\w-]+)["'][^<>]{0,200}?(?:value|content)=["']([^"'<>]+)""")
"""The name and the value of a form's field or a meta tag, where a page gives its token against forged requests."""
_XML_ELEMENT = re.compile(r"<([\w:-]+)[^<>]{0,200}>([^<>\s]+)</")
_FORM_FIELD = re.compile(r"""(?:^|[?&#])(\w+)=([^&#\s<>"']+)""")
_ABOUT_CREDENTIALS = ("set-cookie", "www-authenticate", "access-control-allow-credentials")
_CREDENTIAL_WORDS = re.compile(
    r"pass(word|wd|phrase|code)|secret|token(?!s\b| type)|credential|authori[sz]ation|authenticat|bearer|cookie"
    r"|csrf|xsrf|jwt|saml|signature|sess(ion)? ?(id|key)"
    r"|(api|access|private|subscription|auth|app|client|license|functions) ?key"
    r"|\b(pass|pwd|pw|pin|otp|totp|auth|sid|sig|session|cvv|cvc|ticket|assertion|verifier)\b"
)


def is_credential_name(name: str) -> bool:
    """Whether a header, a field or a parameter of this name is likely to be secret."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(_CREDENTIAL_WORDS.search(words))


def variable_for(name: str, *, is_optional: bool = False) -> str:
    """How a scenario names the variable for a credential. The prefix keeps it apart from those such as PWD."""
    return f"${{LASTRO_{field_name(name.encode('ascii', 'ignore').decode()).upper() or 'SECRET'}{':-' * is_optional}}}"


def named_scalars(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each text and number in a JSON value, with the keys and indices that lead to it."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from named_scalars(each, (*path, str(key)))
    elif type(value) in (str, int, float):
        yield path, value


def _name_at(path: Sequence[str]) -> str:
    """An item of `tokens`, and the `value` of a `token`, go by the outer name."""
    is_unnamed = path[1:] and (path[-1].isdigit() or path[-1] in ("value", "id", "key", "data"))
    return path[-2].removesuffix("s") if is_unnamed else "".join(path[-1:])


class Concealer:
    """Replaces secrets in bytes. Equal secrets get equal placeholders, so a comparison still sees a wrong one."""

    def __init__(self) -> None:
        self._placeholders: dict[bytes, bytes] = {}

    def add_variables(self, variables: Mapping[str, str]) -> None:
        for name, value in variables.items():
            if len(value) >= SECRET_CHARACTERS_MIN and value not in ("true", "false", "null"):
                self._add(value, f"${{{name}}}")
            # A variable may be a whole Cookie header.
            for part in re.findall(r"(?:^|; *)[\w.-]+=([^;=][^;]{7,})", value):
                self.add_issued(part, shortest=0)

    def add_issued(self, value: str, shortest: int = ISSUED_CHARACTERS_MIN) -> None:
        if len(value) >= shortest and " " not in value:
            self._add(value, f"concealed-{hashlib.sha256(value.encode(errors='replace')).hexdigest()[:16]}")

    def add_issued_in(self, headers: Sequence[tuple[str, str]], body: bytes) -> None:
        """A value that contains a known secret, such as a whole header, keeps the rest of its text."""
        named = [(name, value.rpartition(" ")[2]) for name, value in headers if name not in _ABOUT_CREDENTIALS]
        named += [each for header, value in headers for each in _FORM_FIELD.findall(value) if header != "set-cookie"]
        try:
            named += [(_name_at(path), each) for path, each in named_scalars(json.loads(body)) if type(each) is str]
        except (ValueError, RecursionError):
            text = body.decode(errors="replace")
            named += [each for pattern in (HTML_FIELD, _XML_ELEMENT, _FORM_FIELD) for each in pattern.findall(text)]
        for name, value in named:
            # A time of expiry stays readable, so that a mask can match it.
            is_token = len(value) >= ISSUED_CHARACTERS_MIN and not re.match(r"\d{4}-\d\d-\d\d[T ]", value)
            if is_token and is_credential_name(name) and self.conceal_text(value) == value:
                self.add_issued(value)

    def conceal(self, content: bytes) -> bytes:
        for secret in sorted(self._placeholders, key=len, reverse=True):
            content = content.replace(secret, self._placeholders[secret])
        return content

    def conceal_text(self, text: str) -> str:
        return self.conceal(text.encode(errors="backslashreplace")).decode(errors="backslashreplace")

    def _add(self, secret: str, placeholder: str) -> None:
        secret = secret.encode(errors="replace").decode()
        if re.fullmatch("[0-9]+", secret):
            # It may stand in JSON as a number, or as part of one.
            digits = str(int(hashlib.sha256(placeholder.encode()).hexdigest(), 16))[:PLACEHOLDER_DIGITS]
            self._placeholders.setdefault(secret.encode(), digits.encode())
            return
        escaped = json.dumps(secret)[1:-1]
        in_json = [escaped, escaped.replace("/", "\\/"), json.dumps(secret, ensure_ascii=False)[1:-1]]
        in_json += [json.dumps(escaped)[1:-1], re.sub("[&<>']", lambda found: f"\\u{ord(found[0]):04x}", escaped)]
        in_html = [html.escape(secret, quote=False), html.escape(secret), html.escape(secret).replace("x27", "39")]
        in_html.append(in_html[-1].replace("&quot;", "&#34;"))
        for form in (
            secret,
            secret.encode().hex(),
            *in_json,
            *in_html,
            quote(secret),
            quote(secret, safe=""),
            quote_plus(secret),
        ):
            self._placeholders.setdefault(form.encode(), placeholder.encode())
