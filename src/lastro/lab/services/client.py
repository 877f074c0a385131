"""Sends a scenario's requests to one side, which has its own cookies. It follows no redirect and uses no proxy."""

import gzip
import http.client
import io
import json
import re
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urlencode, urlsplit
from urllib.request import Request

from lastro.core.errors import EngineError
from lastro.lab.program_output import LENGTH, NO_ANSWER, NOT_SENT, Response
from lastro.lab.run_limits import LimitError, RunLimits
from lastro.lab.services.credentials import Concealer
from lastro.lab.services.references import MissingValueError, References
from lastro.lab.services.requests import ServiceRequest

BODY_BYTES_MAX = 64 * 2**20
READ_BYTES = 2**16
SHOWN_HOST = "service.invalid"
"""Replaces the service's host and port in what it answers, since each side has its own."""
UNCOMPARED_HEADERS = ("date", "server", "connection", "keep-alive", LENGTH, "transfer-encoding")


class _OneSitePolicy(DefaultCookiePolicy):
    """Every request goes to one service, which may believe that it has a public name and HTTPS."""

    def __init__(self) -> None:
        super().__init__(secure_protocols=("http", "https"))

    def set_ok_domain(self, *_: object) -> bool:
        return True

    return_ok_domain = domain_return_ok = set_ok_domain  # type: ignore[assignment]


class _FinalResponse(http.client.HTTPResponse):
    """`http.client` passes over 100 Continue, but would take 103 Early Hints for the answer."""

    def _read_status(self) -> tuple[str, int, str]:
        version, status, reason = super()._read_status()  # type: ignore[misc]
        return version, http.HTTPStatus.CONTINUE if 101 < status < 200 else status, reason


class ServiceClient:
    """One side's conversation with its service."""

    def __init__(self, url: str, variables: Mapping[str, str], limits: RunLimits) -> None:
        self._url, self._limits = urlsplit(url.rstrip("/")), limits
        self._jar, self._references = CookieJar(_OneSitePolicy()), References(variables)
        self._concealer, self._received = Concealer(), 0

    @property
    def concealer(self) -> Concealer:
        """For the secrets that have been sent or issued so far."""
        self._concealer.add_variables(self._references.used_variables)
        return self._concealer

    def is_ready(self, path: str) -> bool:
        """Whether a GET of the path has an answer other than a server error."""
        with suppress(OSError, http.client.HTTPException), closing(self._connect()) as connection:
            connection.request("GET", path)
            return connection.getresponse().status < http.HTTPStatus.INTERNAL_SERVER_ERROR
        return False

    def send(self, request: ServiceRequest) -> Response:
        """Raises `LimitError` if the answer is too slow or too large, and `OSError` if there is no connection."""
        label = f"{request.method} {request.path}"
        try:
            path, headers, body = self._prepare(request)
        except MissingValueError as error:
            return Response(label, NOT_SENT, body=f"not sent, as there is no {error}".encode())
        cookies = Request(f"{self._url.scheme}://{self._url.netloc}{path}")
        self._jar.add_cookie_header(cookies)
        if sent := "; ".join(filter(None, [headers.pop("cookie", ""), cookies.get_header("Cookie")])):
            headers["cookie"] = sent
        with closing(self._connect()) as connection:
            connection.connect()
            response = self._exchange(connection, label, Request(cookies.full_url, body, headers), request.method)
        self._references.add(request, response, {each.name: each.value or "" for each in self._jar})
        for cookie in self._jar:
            self._concealer.add_issued(cookie.value or "")
        self._concealer.add_issued_in(response.headers, response.body)
        return response

    def normalise(self, responses: Sequence[Response]) -> Iterator[Response]:
        """The responses as they are recorded: without secrets, the service's address, and the time of day."""
        url, concealer = self._url, self.concealer
        hosts = dict.fromkeys([url.netloc, f"localhost:{url.port}", f"127.0.0.1:{url.port}"])
        hosts |= dict.fromkeys(each.replace(":", "%3A") for each in hosts)
        own = re.compile(rf"(?:{'|'.join(map(re.escape, hosts))})(?![\w-])(?:{re.escape(url.path)})?".encode())

        def shown(content: bytes) -> bytes:
            content = own.sub(SHOWN_HOST.encode(), concealer.conceal(content))
            return content.replace(f"{url.scheme}://{SHOWN_HOST}".encode(), f"http://{SHOWN_HOST}".encode())

        for response in responses:
            date = dict(response.headers).get("date", "")
            headers = [
                (name, shown(_with_lifetime(name, value, date).encode("latin-1")).decode("latin-1"))
                for name, value in response.headers
                if name not in UNCOMPARED_HEADERS or (name == LENGTH and response.request.startswith("HEAD "))
            ]
            yield replace(response, headers=tuple(headers), body=shown(response.body))

    def _connect(self) -> http.client.HTTPConnection:
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        connection = kind(self._url.netloc, timeout=self._limits.timeout_s)
        connection.response_class = _FinalResponse
        return connection

    def _prepare(self, request: ServiceRequest) -> tuple[str, dict[str, str], bytes | None]:
        references, body, kind = self._references, None, None
        if request.has_json:
            body, kind = json.dumps(references.fill(request.json_), ensure_ascii=False), "application/json"
        elif request.form is not None:
            body, kind = urlencode(references.fill(request.form), doseq=True), "application/x-www-form-urlencoded"
        elif request.body is not None:
            body = references.fill_text(request.body)
        headers = {"content-type": kind} if kind else {}
        for name, value in request.headers.items():
            # A value stays in its header, whatever an earlier response has put into it.
            headers[name.lower()] = references.fill_text(value, lambda text: re.sub(r"[\0\r\n]", " ", text))
        path = references.fill_path(request.path)
        if not request.path.startswith("/"):
            # Whatever host a link names, the request goes to this side's service.
            link = urlsplit(path)
            path = "/" + link.path.removeprefix(self._url.path).lstrip("/") + "?" * bool(link.query) + link.query
        return self._url.path + path, headers, None if body is None else body.encode(errors="replace")

    def _exchange(self, connection: http.client.HTTPConnection, label: str, request: Request, method: str) -> Response:
        deadline_s, body = time.monotonic() + self._limits.timeout_s, bytearray()
        headers = {name.title(): value.encode(errors="replace") for name, value in request.headers.items()}
        try:
            # A service may answer, with an error, before it has read the whole body.
            with suppress(ConnectionError):
                connection.request(method, request.selector, request.data, headers)
            answer = connection.getresponse()
            while chunk := answer.read1(READ_BYTES):
                body += chunk
                self._check_size(label, len(body), len(chunk))
                if time.monotonic() > deadline_s:
                    raise TimeoutError
            if answer.length:
                raise http.client.IncompleteRead(b"")
        except TimeoutError:
            waited = f"{self._limits.timeout_s:g} s"
            raise LimitError(f"the service had not answered {label} after {waited}; raise its timeout_s") from None
        except (OSError, http.client.HTTPException):
            return Response(label, NO_ANSWER, body=b"the connection ended without a whole answer")
        self._jar.extract_cookies(answer, request)
        fields = tuple((name.lower(), value) for name, value in answer.getheaders())
        is_gzipped = answer.headers.get("content-encoding", "").lower() == "gzip"
        return Response(label, answer.status, fields, self._unzipped(label, bytes(body)) if is_gzipped else bytes(body))

    def _unzipped(self, label: str, body: bytes) -> bytes:
        """Two gzip streams of the same content differ in their time and level. A damaged one stays as it is."""
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(body)).read(BODY_BYTES_MAX + 1)
        except (OSError, EOFError, zlib.error):
            return body
        self._check_size(label, len(content), len(content))
        return content

    def _check_size(self, label: str, size: int, added: int) -> None:
        self._received += added
        if size > BODY_BYTES_MAX:
            raise LimitError(f"the answer to {label} is larger than the limit of {BODY_BYTES_MAX // 2**20} MiB")
        if self._received > self._limits.printed_bytes:
            raise LimitError(f"the answers are together larger than {self._limits.printed_bytes // 2**20} MiB")


def _with_lifetime(name: str, value: str, date: str) -> str:
    """An expiry in the future is given in minutes from the response's own date."""

    def relative(found: re.Match[str]) -> str:
        with suppress(ValueError, TypeError):
            now_s = parsedate_to_datetime(date).timestamp() if date else time.time()
            left_s = parsedate_to_datetime(found[2]).timestamp() - now_s
            # A lifetime is often a whole or a half minute, and the two clocks may be a second apart.
            return found[1] + (f"in {int((left_s + 20) // 60)} min" if left_s > 1 else "in the past")
        return found[0]

    if name == "set-cookie":
        return re.sub(r"(?i)(; *expires=)([^;]+)", relative, value)
    return re.sub(r"^()(.+)", relative, value) if name == "expires" else value


def send_all(client: ServiceClient, requests: Sequence[ServiceRequest]) -> list[Response]:
    """The responses, not yet normalised."""
    responses = []
    for request in requests:
        try:
            responses.append(client.send(request))
        except OSError as error:
            cause = error.strerror or error
            raise EngineError(f"the service took no connection for {request.method} {request.path} ({cause})") from None
    return responses
