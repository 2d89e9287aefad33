"""A stand-in for Canvas on loopback, with a second server for its files.

It follows the API's documentation, and the controllers and models in Canvas's source.
"""

import json
import re
import threading
from datetime import datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

from .lms_class import NAME, PEOPLE

TOKEN = "7~aSimulatedTokenForTheStandIn"
DUE = "2026-03-03T22:59:59Z"
TEST_STUDENT, TEACHER = 999, 1
PAGE_SIZE = 2  # Canvas's is from 10 to 100, and a site may lower it.
HANG, LOSE_ANSWER = "hang", "carry it out, but give no answer"


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        is_form = "urlencoded" in (self.headers["Content-Type"] or "")
        request = SimpleNamespace(
            host=f"http://127.0.0.1:{self.server.server_port}",
            line=f"{self.command} {url.path}",
            path=url.path,
            fields=parse_qs(body.decode() if is_form else url.query),
            headers=self.headers,
            body=body,
            has_token=TOKEN in f"{self.path}{self.headers}{body}",
        )
        if answer := self.server.canvas.answer(request):
            status, content, headers = answer
            is_file = isinstance(content, bytes)
            data = content if is_file else json.dumps(content).encode()
            kind = "text/plain" if is_file else "application/json"
            self.send_response(status)
            for name, value in {
                "Content-Type": kind,
                "Content-Length": len(data),
                **headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PUT = handle_any

    def log_message(self, *_):
        pass


class StandIn:
    def __init__(self):
        self.servers = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
        self.url, self.storage = (f"http://127.0.0.1:{x.server_port}" for x in self.servers)
        self.next_page_host, self.upload_host = self.url, self.storage
        self.closed, self.ids = threading.Event(), count(9001)
        self.requests, self.faults, self.files, self.groups = [], [], {}, {}
        self.late_policy, self.upload_status = None, 302
        self.task = {"id": 8, "name": NAME, "due_at": DUE, "points_possible": 50.0}
        self.task |= {"grading_type": "points", "grade_group_students_individually": False}
        self.users, self.submissions = {}, {}
        for user, first, last, number, key in PEOPLE:
            self.enrol(key, user, f"{last}, {first}", number)
        self.enrol(TEST_STUDENT, "test", "Student, Test", None)
        del self.users[TEST_STUDENT]  # It has a submission, but is not listed as a student.
        for server in self.servers:
            server.canvas = self
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.closed.set()
        for server in self.servers:
            server.shutdown()
            server.server_close()

    # What people do in Canvas.

    def enrol(self, key, login, name, number):
        self.users[key] = {"id": key, "sortable_name": name, "login_id": login}
        self.users[key] |= {"sis_user_id": number, "email": f"{login}@uni.example"}
        self.users[key]["enrollments"] = [{"course_section_id": 1 + key % 2}]
        empty = "submitted_at attempt entered_score grader_id excused late_policy_status"
        self.submissions[key] = dict.fromkeys(empty.split()) | {"user_id": key}
        self.submissions[key] |= {"cached_due_date": DUE, "group": {"id": None, "name": None}}
        self.submissions[key] |= {"submission_history": [], "submission_comments": []}

    def hand_in(self, user, time, files):
        attachments = [self._store(name, data) for name, data in files.items()]
        group, members = self._group_of(user)
        for own in map(self.submissions.get, members):
            version = {"submitted_at": time, "attachments": attachments}
            own |= version | {"attempt": (own["attempt"] or 0) + 1}
            own["group"] = {"id": group, "name": group and "Team"}
            own["submission_history"].append(version)

    def grade(self, user, score):
        self.submissions[user] |= {"entered_score": score, "grader_id": TEACHER, "excused": False}

    def fail(self, line, *faults):
        """Use up one fault on each request that fits: a status, an answer, or a function."""
        self.faults += [(line, fault) for fault in faults]

    def grades(self):
        return {
            self.users[user]["login_id"]: "EX" if own["excused"] else own["entered_score"]
            for user, own in self.submissions.items()
            if user in self.users
        }

    def feedback(self, user):
        comments = self.submissions[user]["submission_comments"]
        return [self.files[x["id"]].data for each in comments for x in each["attachments"]]

    # The API.

    def answer(self, request):
        self.requests.append(request)
        fitting = [each for each in self.faults if re.fullmatch(each[0], request.line)]
        if not fitting:
            return self._route(request)
        self.faults.remove(fitting[0])
        if callable(fault := fitting[0][1]):
            fault()
            return self._route(request)
        if fault in (HANG, LOSE_ANSWER):
            if fault == LOSE_ANSWER:
                self._route(request)
            self.closed.wait()
            return None
        return (fault, b"It failed.", {}) if isinstance(fault, int) else fault

    def _route(self, request):
        if request.line == "POST /upload":
            return self._upload(request)
        if request.host == self.storage:
            return 200, self.files[int(request.path[1:])].data, {}
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            errors = {"errors": [{"message": "Invalid access token."}]}
            return 401, errors, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
        line = request.line.replace("/api/v1/", "").replace("courses/12/", "")
        number = int(([0, *re.findall(r"\d+", line)])[-1])
        match re.sub(r"\d+", "N", line.replace("assignments/8/", "")):
            case "GET sections":
                return self._page(request, [{"id": 1, "name": "Mon"}, {"id": 2, "name": "Fri"}])
            case "GET users" if request.fields["enrollment_type[]"] == ["student"]:
                users = [self._included(request, x, "enrollments") for x in self.users.values()]
                return self._page(request, users)
            case "GET assignments":
                others = [self.task | {"id": n, "name": f"Quiz {n}"} for n in (6, 7)]
                category = {"group_category_id": 3 if self.groups else None}
                return self._page(request, [*others, self.task | category])
            case "GET group_categories/N/groups":
                return self._page(request, [{"id": key, "name": "Team"} for key in self.groups])
            case "GET groups/N/users":
                return self._page(request, [{"id": user} for user in self.groups[number]])
            case "GET late_policy" if self.late_policy:
                return 200, {"late_policy": self.late_policy}, {}
            case "GET submissions":
                return self._page(request, [self._shown(request, x) for x in self.submissions])
            case "GET submissions/N":
                return 200, self._shown(request, number), {}
            case "PUT submissions/N":
                return self._update(request, number)
            case "POST submissions/N/comments/files":
                key = self._store(request.fields["name"][0], None)["id"]
                place = {"upload_url": f"{self.upload_host}/upload", "upload_params": {"key": key}}
                return 200, place, {}
            case "GET files/N/create_success" | "GET files/N":
                return 200, self.files[number].listed, {}
            case "GET /files/N/download":
                return 302, b"", {"Location": f"{self.storage}/{number}?signature=secret"}
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}, {}

    def _page(self, request, items):
        page = int(request.fields.get("page", [1])[0])
        query = urlencode(request.fields | {"page": page + 1}, doseq=True)
        link = {"Link": f'<{self.next_page_host}{request.path}?{query}>; rel="next"'}
        end = page * PAGE_SIZE
        return 200, items[end - PAGE_SIZE : end], link if end < len(items) else {}

    def _included(self, request, item, *optional):
        left_out = set(optional) - set(request.fields.get("include[]", []))
        return {key: value for key, value in item.items() if key not in left_out}

    def _shown(self, request, user):
        own = self.submissions[user]
        times = own["submitted_at"], own["cached_due_date"]
        late = all(times) and datetime.fromisoformat(times[0]) > datetime.fromisoformat(times[1])
        optional = "group", "submission_history", "submission_comments"
        return self._included(request, own, *optional) | {"late": late}

    def _update(self, request, user):
        fields = {name: values[0] for name, values in request.fields.items()}
        if fields.get("submission[excuse]") == "true":
            self.submissions[user] |= {"excused": True, "entered_score": None, "grader_id": TEACHER}
        elif grade := fields.get("submission[posted_grade]"):
            alone = self.task["grade_group_students_individually"]
            for member in [user] if alone else self._group_of(user)[1]:
                if member == user or not self.submissions[member]["excused"]:
                    self.grade(member, float(grade))
        if file := fields.get("comment[file_ids][]"):
            comment = {"id": next(self.ids), "attachments": [self.files[int(file)].listed]}
            self.submissions[user]["submission_comments"].append(comment)
        request.fields["include[]"] = ["submission_comments"]
        return 200, self._shown(request, user), {}

    def _upload(self, request):
        header = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        key, file = message_from_bytes(header + request.body).get_payload()  # The file comes last.
        self.files[key := int(key.get_payload())].data = file.get_payload(decode=True)
        ending = "/create_success?uuid=x" if self.upload_status == 302 else ""
        return self.upload_status, b"", {"Location": f"{self.url}/api/v1/files/{key}{ending}"}

    def _store(self, name, data):
        key = next(self.ids)
        listed = {"id": key, "display_name": name, "size": len(data or b"")}
        listed["url"] = f"{self.url}/files/{key}/download?verifier=secret"
        self.files[key] = SimpleNamespace(listed=listed, data=data)
        return listed

    def _group_of(self, user):
        return next((x for x in self.groups.items() if user in x[1]), (None, [user]))
