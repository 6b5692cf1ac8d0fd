import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.mark.browser
def test_the_docs_page_runs_an_example_under_its_content_security_policy(server_url):
    complaints, fetched = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on(
            "console", lambda message: message.type == "error" and complaints.append(message.text)
        )
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(f"{server_url}/docs")
        page.locator("[data-path='/v1/t-test']").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("cohens_d", timeout=30_000)
    assert complaints == []
    assert all(url.startswith(server_url) for url in fetched)
