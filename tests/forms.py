import html
import re


def submit(client, page, *, containing, **typed):
    """With an httpx client, send the form of `page` that holds some text."""
    form = next(form for form in re.findall(r"<form.*?</form>", page.text, re.DOTALL) if containing in form)
    action = re.search(r'action="([^"]+)"', form)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
    return client.post(
        html.unescape(action[1]) if action else page.url, data={"csrfmiddlewaretoken": token, **typed}
    )
