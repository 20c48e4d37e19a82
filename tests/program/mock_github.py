"""The part of GitHub's REST API that `regress publish` uses, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

PAGE = 2


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, status, body=None, **headers):
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "content_length": len(data)}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def handle_any(self):
        hub, url = self.server, urlparse(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        hub.tokens.append(self.headers.get("Authorization"))
        if url.path == "/hook":
            hub.messages.append((body["text"], hub.tokens.pop()))
            return self.reply(200)
        fault = hub.faults[self.command].pop(0) if hub.faults[self.command] else None
        if isinstance(fault, tuple):
            return self.reply(fault[0], {"message": fault[1]}, **fault[2])
        status, answer, headers = hub.act(self.command, url.path.split("/")[6:], parse_qs(url.query), body, url.path)
        if fault is None:
            self.reply(status, answer, **headers)
        elif fault == "502 after":
            self.reply(502)

    do_GET = do_POST = do_PATCH = handle_any


class GitHub(HTTPServer):
    """A fault is a (status, message, headers) reply, or "drop" or "502 after", which lose the reply to a request that worked."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"GITHUB_API_URL": self.url + "/api/v3", "GITHUB_REPOSITORY": "o/r", "GITHUB_TOKEN": "hush",
                    "REGRESS_WEBHOOK_URL": self.url + "/hook"}
        self.issues = [{"number": n, "body": None, "state": "open"} for n in range(1, 4)]
        self.comments, self.dispatches, self.messages, self.tokens = [], [], [], []
        self.faults = {"GET": [], "POST": [], "PATCH": []}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def act(self, method, path, query, body, address):
        if body and len(body.get("body", "")) > 65536:
            return 422, {"message": "Body is too long"}, {}
        if method == "GET":
            items = self.issues if path == ["issues"] else [c for c in self.comments if c["issue"] == int(path[1])]
            page = int(query.get("page", [1])[0])
            more = {"link": f'<{self.url}{address}?page={page + 1}>; rel="next"'} if page * PAGE < len(items) else {}
            return 200, items[(page - 1) * PAGE:page * PAGE], more
        if method == "PATCH":
            (self.comments if path[1] == "comments" else self.issues)[int(path[-1]) - 1].update(body)
            return 200, {}, {}
        if path[-1] == "dispatches":
            self.dispatches.append((path[2], body))
            return 204, None, {}
        if path == ["issues"]:
            self.issues.append({**body, "number": len(self.issues) + 1, "state": "open"})
            return 201, self.issues[-1], {}
        self.comments.append({**body, "id": len(self.comments) + 1, "issue": int(path[1])})
        return 201, self.comments[-1], {}
