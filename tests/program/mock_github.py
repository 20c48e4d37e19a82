"""The part of GitHub that `regress publish` and the workflows use, on loopback, with the rules that GitHub documents."""

import base64
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlparse

PAGE = 2
EVERYTHING = dict.fromkeys(["actions", "contents", "issues", "pull-requests"], "write")
REFUSED = 403, {"message": "Resource not accessible by integration"}, {}
NOT_FOUND = 404, {"message": "Not Found"}, {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, status, body=None, **headers):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "content_length": len(data)}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def large_files(self, path, body, login):
        """Git LFS's batch API. Only the question needs credentials; its answer holds addresses that need none."""
        hub = self.server
        if not path.endswith("/batch"):
            return self.reply(200, hub.large_files[path.split("/")[-1]])
        token = login and base64.b64decode(login.split()[1]).decode().split(":")[1]
        if hub.is_private and "contents" not in hub.grants.get(token, {}):
            return self.reply(401, {"message": "Credentials needed"}, content_type="application/vnd.git-lfs+json")
        objects = [{**one, "authenticated": True, "actions": {"download": {"href": f"{hub.url}/o/r.git/info/lfs/{one['oid']}"}}}
                   for one in body["objects"]]
        self.reply(200, {"objects": objects}, content_type="application/vnd.git-lfs+json")

    def release(self, path, token):
        """A private release is in sight only through the API, and only of a token for its own repository."""
        hub = self.server
        if "/download/" in path:
            asset = None if hub.is_private else hub.assets.get(path)
            return self.reply(404 if asset is None else 200, asset)
        if hub.is_private and token != f"Bearer {hub.release_token}":
            return self.reply(404)
        if "/repos/o/old-name/" in path:
            return self.reply(301, location=hub.url + path.replace("/old-name/", "/regress/"))
        last = path.split("/")[-1]
        if "/tags/" in path:
            assets = [{"name": name.split("/")[-1], "id": number} for number, name in enumerate(hub.assets) if f"/{last}/" in name]
            return self.reply(200 if assets else 404, {"assets": assets})
        name = list(hub.assets)[int(last)]
        if self.headers["Accept"] != "application/octet-stream":
            return self.reply(200, {"name": name})
        return self.reply(302, location=hub.storage + name) if hub.storage else self.reply(200, hub.assets[name])

    def handle_any(self):
        hub, url = self.server, urlparse(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        token = self.headers.get("Authorization")
        if url.path == "/hook":
            hub.messages.append((body["text"], token))
            return self.reply(200)
        hub.tokens.append(token)
        if "/info/lfs/" in url.path:
            return self.large_files(url.path, body, token)
        if "/releases/" in url.path:
            return self.release(url.path, token)
        fault = hub.faults[self.command].pop(0) if hub.faults[self.command] else None
        if isinstance(fault, tuple):
            return self.reply(fault[0], {"message": fault[1]}, **fault[2])
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        status, answer, headers = hub.act(self.command, url.path, query, body, hub.grants[token.split()[1]])
        if fault is None:
            self.reply(status, answer, **headers)
        elif fault == "502 after":
            self.reply(502)

    do_GET = do_POST = do_PATCH = handle_any


class GitHub(HTTPServer):
    """A fault is a (status, message, headers) reply, or "drop" or "502 after", which lose the reply to a request that worked."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        self.env = {"GITHUB_API_URL": self.url + "/api/v3", "GITHUB_REPOSITORY": "o/r", "GITHUB_TOKEN": "hush",
                    "REGRESS_WEBHOOK_URL": self.url + "/hook"}
        self.issues = [{"number": n, "body": None, "state": "open", "labels": []} for n in range(1, 4)]
        self.issues[1]["pull_request"] = {}
        self.comments, self.dispatches, self.runs, self.messages, self.tokens = [], [], [], [], []
        self.pulls, self.artifacts = [], {}
        self.faults = {"GET": [], "POST": [], "PATCH": []}
        self.grants, self.assets = {"hush": EVERYTHING}, {}
        self.is_private, self.large_files = False, {}
        self.release_token, self.storage = "reads-regress", None  # the host that the API sends a download to, if any
        self.user = {"login": "github-actions[bot]", "type": "Bot"}
        self.drops_labels = False  # as for a token without push access
        self.on_dispatch = lambda inputs: self.runs.append(
            {"id": len(self.runs) + 1, "display_title": inputs["issue_name"], "status": "queued"})
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def said_on(self, issue):
        return "\n".join(comment["body"] for comment in self.comments if comment["issue"] == issue["number"])

    def act(self, method, address, query, body, grant):
        if address.endswith("/user"):
            return REFUSED if self.user["type"] == "Bot" else (200, self.user, {})
        path = address.split("/")[6:]
        scopes = ["issues", "pull-requests"] if "comments" in path else ["pull-requests"] if path == ["pulls"] else path[:1]
        if not any(grant.get(scope) in ("write", "read" if method == "GET" else "write") for scope in scopes):
            return REFUSED
        if body and len(body.get("body", "") + json.dumps(body.get("inputs"))) > 65535:
            return 422, {"message": "Body is too long"}, {}
        return self.read(path, query, address) if method == "GET" else self.write(method, path, body)

    def read(self, path, query, address):
        if path[-1] == "runs":
            return 200, {"workflow_runs": self.runs[::-1][:int(query["per_page"])]}, {}
        issues = [issue for issue in reversed(self.issues) if issue["state"] != "deleted"]
        if len(path) == 2:
            return next(((200, issue, {}) for issue in issues if issue["number"] == int(path[1])), NOT_FOUND)
        if path == ["issues"]:
            items = [issue for issue in issues if query.get("state", "open") in ("all", issue["state"])
                     and ("labels" not in query or {"name": query["labels"]} in issue["labels"])]
        elif path == ["pulls"]:
            items = [pull for pull in reversed(self.pulls) if pull["state"] == query["state"]]
        else:
            items = [comment for comment in self.comments if comment["issue"] == int(path[1])]
        page = int(query.get("page", 1))
        more = f'<{self.url}{address}?{urlencode({**query, "page": page + 1})}>; rel="next"'
        return 200, items[(page - 1) * PAGE:page * PAGE], {"link": more} if page * PAGE < len(items) else {}

    def write(self, method, path, body):
        if method == "PATCH":
            (self.comments if path[1] == "comments" else self.issues)[int(path[-1]) - 1].update(body)
            return 200, {}, {}
        if path[-1] == "dispatches":
            if refusal := self.on_dispatch(body["inputs"]):
                return 422, {"message": refusal}, {}
            self.dispatches.append((path[2], body))
            return 204, None, {}
        if path == ["issues"]:
            number = len(self.issues) + 1
            labels = [] if self.drops_labels else [{"name": name} for name in body["labels"]]
            self.issues.append({**body, "number": number, "state": "open", "labels": labels, "user": self.user,
                                "html_url": f"{self.url}/o/r/issues/{number}"})
            return 201, self.issues[-1], {}
        self.comments.append({**body, "id": len(self.comments) + 1, "issue": int(path[1]), "user": self.user})
        return 201, self.comments[-1], {}
