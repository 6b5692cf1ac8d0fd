import httpx


def test_the_page_and_its_copy_of_vega_are_served_under_the_strict_policy(server_url):
    with httpx.Client(base_url=server_url, timeout=120) as client:
        page, vega = client.get("/"), client.get("/static/vega.js")
        again = client.get("/static/vega.js", headers={"If-None-Match": vega.headers["etag"]})
        source = client.get("/static/playground/%2e%2e/__init__.py")
    assert "<title>betahat playground</title>" in page.text
    assert "unsafe" not in page.headers["content-security-policy"]
    assert "window.vegaEmbed" in vega.text
    assert vega.headers["content-encoding"] == "gzip"
    assert (again.status_code, source.status_code) == (304, 404)
