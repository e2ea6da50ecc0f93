# What a host starts: python -I -S launch.py SITE_PACKAGES HOST. Installed entries name this path.
if __name__ == "__main__":
    __file__ = __file__[:-14] + "startup/bundle.py"  # an import would first search for it
    exec(type(__loader__)("bundle", __file__).get_code("bundle"))  # type: ignore[name-defined]
    launch_hook()  # type: ignore[name-defined]  # noqa: F821
