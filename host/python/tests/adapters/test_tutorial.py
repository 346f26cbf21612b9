"""Runs the tutorial as one program. A `text` block is what the block before it prints."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PAGE = (Path(__file__).parents[4] / "docs/tutorial.md").read_text()


def follow(capsys):
    program = {"__name__": __name__}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(block, program)  # noqa: S102
        else:
            printed = capsys.readouterr().out
            assert re.fullmatch(".*".join(map(re.escape, block.split("[..]"))), printed), printed
    return program


def test_it_prints_what_is_shown(capsys):
    assert follow(capsys)["refunded"] == [1]


def test_its_last_step_works_through_the_openai_client(capsys, monkeypatch):
    program, offered = follow(capsys), []

    class ScriptedApi(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            offered.append([tool["function"]["name"] for tool in request["tools"]])
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": program["scripted_model"](request["messages"])}]}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), ScriptedApi) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        program["solve"]("Refund the damaged orders.", program["real_model"])
        server.shutdown()
    assert (offered, program["refunded"]) == ([["search_tools", "run_script"]] * 4, [1, 1])
