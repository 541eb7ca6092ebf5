"""The live page, from its socket unit and inside its sandbox."""

import json

from guest import VOYAGE, Receiver, wait_for
from support import records

PASSWORD = "/etc/pinfix/web-password"
# The board has no HTTP client, so bash makes the request.
ASK = """
exec 3<>/dev/tcp/127.0.0.1/8947
credentials=$(printf 'pinfix:%s' {password} | base64)
printf '%s HTTP/1.0\\r\\nAuthorization: Basic %s\\r\\n\\r\\n' '{request}' "$credentials" >&3
tr -d '\\r' <&3
exec 3>&-
"""


def ask(guest, request, password=f'"$(<{PASSWORD})"'):
    head, _, body = guest.run(ASK.format(request=request, password=password)).partition("\n\n")
    return int(head.split()[1]), body


def doctors_finding(guest):
    return next((r for r in records(guest.attempt("pinfix doctor --format json")[1]) if r.get("check") == "web"), None)


def test_the_page_works_from_its_socket_with_no_network_of_its_own(guest):
    assert guest.attempt("systemctl is-active pinfix-web.socket")[1] == "inactive"
    with Receiver(guest, "uart", VOYAGE):
        guest.restart(search_at_boot="no")
        assert ":8947/" in guest.run("pinfix setup --web --yes --board none")
        assert guest.attempt("systemctl is-active pinfix-web.service")[1] == "inactive"
        assert ask(guest, "GET /status.json", "wrong")[0] == 401
        assert ask(guest, "POST /start")[0] == 200
        guest.wait_for_record("fix ")
        wait_for(lambda: json.loads(ask(guest, "GET /status.json")[1])["state"] == "done", "the fix")
        assert ask(guest, "POST /tag?name=quay")[0] == 200
        assert ask(guest, "GET /fixes.csv")[1] == guest.run("pinfix export csv | tr -d '\\r'")
        assert "quay" in ask(guest, "GET /where.txt")[1] and "Leaflet" in ask(guest, "GET /page.js")[1]

        process = guest.run("systemctl show --value -p MainPID pinfix-web")
        for number in [process, guest.service("MainPID")]:
            assert guest.run(f"tail -n +3 /proc/{number}/net/dev | cut -d : -f 1").split() == ["lo"]
            assert guest.run(f"readlink /proc/{number}/ns/net") != guest.run("readlink /proc/1/ns/net")
        assert guest.run(f"stat -c %u /proc/{process}") not in ("0", guest.run("id -u pinfix"))
        assert not guest.succeeds(f"as member cat {PASSWORD}")
        told = f"{{ journalctl -b; cat /proc/{process}/{{cmdline,environ}}; systemctl show pinfix-web; }}"
        assert not guest.succeeds(f"{told} | grep -aqFf {PASSWORD}")
        assert doctors_finding(guest)["result"] == "ok"
        guest.run("systemctl stop pinfix-web.socket")
        assert "does not answer" in doctors_finding(guest)["message"]
        guest.run("systemctl start pinfix-web.socket")
        assert ask(guest, "GET /")[0] == 200

    guest.run("pinfix setup --undo --yes")
    assert guest.attempt("systemctl is-active pinfix-web.socket pinfix-web")[1].split() == ["inactive"] * 2
    assert not guest.succeeds(f"test -e {PASSWORD}")
