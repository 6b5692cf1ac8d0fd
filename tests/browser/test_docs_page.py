import pytest
from playwright.sync_api import expect


@pytest.mark.browser
def test_the_docs_page_runs_an_example_under_its_content_security_policy(page, server_url):
    page.goto(f"{server_url}/docs")
    page.locator("[data-path='/v1/t-test']").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("cohens_d")
