import re
import subprocess

import pytest
import requests

from pricedawn.jobs.access.links import entry_link
from pricedawn.local import web_server
from pricedawn.model.access import Role
from tests.support.command import COMMAND, environment, pricedawn_command
from tests.support.web import serving


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def test_serve_listens_on_loopback_follows_the_settings_and_logs_no_link(context, tmp_path, http):
    command = [*COMMAND, "-C", tmp_path, "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=environment(), text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            link = pricedawn_command("-C", tmp_path, "link", "--editor", "--url", url).stdout.strip()
            assert "Nothing to review" in http.get(link).text
            settings = tmp_path / "pricedawn.toml"
            settings.write_text(settings.read_text().replace("AuroraBot", "AlbaBot"))
            assert "AlbaBot" in http.get(f"{url}/bot").text
            settings.write_text("[broken")
            assert "AlbaBot" in http.get(f"{url}/stage/bot").text
        finally:
            process.terminate()
        output = process.stdout.read()
    assert "last good settings" in output
    assert "t=" not in output


def test_a_port_in_use_is_a_clear_error(context, tmp_path, server):
    done = pricedawn_command("-C", tmp_path, "serve", "--port", server.port)
    assert (done.returncode, "Try another --port" in done.stderr) == (1, True)


def test_files_are_delivered_whole_and_uploads_are_bounded(market, http, monkeypatch):
    market.report()
    monkeypatch.setattr(web_server, "BODY_LIMIT", 100_000)
    with serving(market.context) as url:
        reader, editor = (
            entry_link(market.context, url, role).partition("?")[2] for role in (Role.READER, Role.EDITOR)
        )
        workbook = f"{url}/file?day={market.context.today}&name=report.xlsx&{reader}"
        assert http.get(workbook).content == market.file("report.xlsx")
        assert http.head(workbook).headers["Content-Length"] == str(len(market.file("report.xlsx")))
        large = {"file": ("a.csv", b"x" * 200_000)}
        assert http.post(f"{url}/catalog?{editor}", files=large).status_code == 413
        assert http.post(f"{url}/catalog?{reader}", files=large).status_code == 403
