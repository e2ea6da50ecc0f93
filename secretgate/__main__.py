"""The `secretgate` command."""

from secretgate.startup import bundle


def main() -> int:
    bundle.activate()
    from secretgate import cli

    return cli.main()


if __name__ == "__main__":
    raise SystemExit(main())
