# What a host starts: python -I -S launch.py SITE_PACKAGES HOST. Installed entries name this path.
import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__[: -len("/secretgate/hook/launch.py")])
    from secretgate.startup import bundle

    sys.path += sys.path.pop(0), sys.argv[1]  # from here on, the standard library comes first
    bundle.activate()
    from secretgate.hook.entry import main

    main(sys.argv[2])
