"""The coverage page says what the tests of the routes assert."""

from secretgate.install.selection import SETUPS
from tests.pages import block, page
from tests.real_hosts.routes import as_markdown

PAGE = page("docs/hosts.md")


def test_the_coverage_table_is_the_table_of_routes():
    assert f"\n\n{as_markdown()}\n\n" in PAGE


def test_the_page_names_the_tested_versions():
    for setup in SETUPS.values():
        assert f"{setup.host.title} {setup.tested_version}" in PAGE
        assert f"@{setup.tested_version}" in block("docs/architecture.md", "npm install")
