"""Make requests to one Canvas course, and send the token to no other host."""

import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from requests.adapters import HTTPAdapter

from lrcourse.model.errors import CourseError
from lrcourse.model.folder import Course
from lrcourse.model.names import printable

TOKEN_VARIABLE = "CANVAS_TOKEN"
TIMEOUT_SECONDS = 30.0
PAUSE_SECONDS: tuple[float, ...] = (1, 2, 4, 8)  # Before each new try.

Answer = TypeVar("Answer")


class RequestFailed(CourseError):
    """One request failed, but others may work."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Transport(HTTPAdapter):
    """Every request passes through here, also after a redirect. Nothing else has the token."""

    def __init__(self, origin: str, token: str) -> None:
        super().__init__()
        self.origin, self._token = origin, token

    def send(self, request: Any, *_: Any, **options: Any) -> requests.Response:
        # An upload must go without the token, but the GET that confirms it needs it.
        wants_token = request.headers.pop("Authorization", None) or request.method == "GET"
        if wants_token and request.url.startswith(f"{self.origin}/"):
            request.headers["Authorization"] = f"Bearer {self._token}"
        response = self._with_retries(request, options | {"timeout": TIMEOUT_SECONDS})
        host, status = urlsplit(request.url).netloc, response.status_code
        if _is_throttled(response):
            raise CourseError(f"{host} is limiting requests. Wait, and run the command again.")
        if status == 401 and "WWW-Authenticate" in response.headers:
            raise CourseError(
                f"{host} did not accept the token. Check `canvas` in course.toml, or make a new "
                f"token and put it in {TOKEN_VARIABLE}."
            )
        if status >= 400:
            is_json = "json" in response.headers.get("Content-Type", "")
            cause = response.text if is_json else response.reason
            cause = printable(cause.replace(self._token, "<token>")[:200])
            path = urlsplit(request.url).path  # The query may hold a key to the file.
            raise RequestFailed(f"{host} answered {status} for {path}: {cause}", status)
        following = response.links.get("next")
        if following and not following["url"].startswith(f"{self.origin}/api/v1/"):
            raise CourseError(
                f"{host} gave its next page at {urlsplit(following['url']).netloc}, which was not "
                "followed. If that is your Canvas, use it for `canvas` in course.toml."
            )
        return response

    def _with_retries(self, request: Any, options: dict[str, Any]) -> requests.Response:
        # A PUT with no answer may have been carried out, and a second would repeat its comment.
        may_repeat = request.method != "PUT"
        for pause in PAUSE_SECONDS:
            try:
                response = super().send(request, **options)
                if not _is_throttled(response) and not (may_repeat and response.status_code >= 500):
                    return response
                response.close()
            except (requests.ConnectionError, requests.Timeout):
                if not may_repeat:
                    raise
            time.sleep(pause)
        return super().send(request, **options)


def _is_throttled(response: requests.Response) -> bool:
    status = response.status_code  # Older versions answer 403.
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)


class Connection:
    """In a path, {course} stands for the course's own."""

    def __init__(self, course: Course) -> None:
        if not course.settings.canvas:
            raise CourseError(
                "Put your Canvas course's address at the top of course.toml, as in "
                'canvas = "https://canvas.example.edu/courses/1234".'
            )
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise CourseError(
                f"Put a Canvas access token, and nothing else, in the environment variable "
                f"{TOKEN_VARIABLE}. Make one in Canvas under Account, Settings, New Access Token."
            )
        address = urlsplit(course.settings.canvas)
        self.origin = f"{address.scheme}://{address.netloc.lower()}"
        self._course = "/".join(address.path.split("/")[1:3])
        self._requester = Requester(self.origin, "added by _Transport")
        self._session = self._requester._session  # canvasapi has no option for a timeout.
        self._session.trust_env = address.scheme == "https"  # A proxy could read plain HTTP.
        for scheme in ("https://", "http://"):
            self._session.mount(scheme, _Transport(self.origin, token))

    def request(self, method: str, path: str, kind: type[Answer], **fields: Any) -> Answer:
        with self._explained():
            path = path.format(course=self._course)
            response = self._requester.request(method, path, _kwargs=combine_kwargs(**fields))
            return msgspec.convert(response.json(), kind)

    def all_pages(self, path: str, kind: type[Answer], **fields: Any) -> list[Answer]:
        def convert(_requester: Requester, item: object) -> Answer:
            return msgspec.convert(item, kind)

        with self._explained():
            path, query = path.format(course=self._course), combine_kwargs(**fields)
            return list(PaginatedList(convert, self._requester, "GET", path, _kwargs=query))

    def download(self, url: str, size: int) -> io.BytesIO:
        with self._explained(), self._session.get(url, stream=True) as response:
            data = b""
            for chunk in response.iter_content(1_000_000):
                if len(data := data + chunk) > size:
                    break
        if len(data) != size:  # Such as a login page in place of the file.
            raise RequestFailed(f"what came is not the {size} bytes that Canvas listed")
        return io.BytesIO(data)

    def upload(self, path: str, name: str, data: bytes) -> int:
        """Return the file's id. canvasapi's own upload does not follow a 201 to the file."""
        place = self.request("POST", path, _UploadPlace, name=name, size=len(data))
        with self._explained():
            files = {"file": (name, data)}
            response = self._session.post(place.upload_url, place.upload_params, files=files)
            if response.status_code == 201 and "Location" in response.headers:
                response = self._session.get(response.headers["Location"])
            return msgspec.convert(response.json(), _Uploaded).id

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (requests.JSONDecodeError, msgspec.ValidationError) as error:
            raise CourseError(
                f"{self.origin} did not answer as Canvas's API does ({error}). Check `canvas` in "
                "course.toml."
            ) from None
        except requests.RequestException as error:  # Its text has the whole URL, so leave it out.
            host = urlsplit(getattr(error.request, "url", self.origin)).netloc
            raise CourseError(
                f"There was no whole answer from {host} ({type(error).__name__}). Check the "
                "network, and run the command again."
            ) from None


class _UploadPlace(msgspec.Struct):
    upload_url: str
    upload_params: dict[str, Any]


class _Uploaded(msgspec.Struct):
    id: int
