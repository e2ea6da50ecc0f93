"""What a file's name says about its content."""


def is_dotenv(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name in (".env", ".envrc") or name.startswith(".env.") or name.endswith(".env")


def is_illustrative(path: str) -> bool:
    """A test, example or doc, where made-up values are at home. `path` is project-relative."""
    *folders, name = path.lower().split("/")
    return bool({"test", "tests", "docs", "examples"} & set(folders)) or name.endswith(
        (".md", ".example")
    )
