"""Small journals for the tests of the commands that read them."""

import json

AWKWARD_NAMES = ["</script><b>", "=1+1", "$(date)", "two\nlines", 'it\'s "<!--" & `id`', "-5C"]


def line(seconds, event, form="text", **keys):
    """A record that many seconds into Christmas Day."""
    time = f"2026-12-25T{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}Z"
    if form == "json":
        return json.dumps({"time": time, "event": event, **keys}) + "\n"
    return " ".join([time, event, *(f"{key}={json.dumps(value)}" for key, value in keys.items())]) + "\n"


def fix(seconds, lat=47.13927, lon=9.5225, form="text", **keys):
    keys = {"accuracy_m": 4.5, "address": "Städtle 32, 9490 Vaduz", "match": "house", "reason": "accurate", **keys}
    return line(seconds, "fix", form, lat=lat, lon=lon, **keys)


def awkward_tags():
    return "".join(
        line(9000, "tag", name=name, note=name, category=name, lat=47.1385 + 0.0006 * index, lon=9.519)
        for index, name in enumerate(AWKWARD_NAMES)
    )
