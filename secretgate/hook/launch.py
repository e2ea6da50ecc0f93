"""The script that a host starts: `python -I -S launch.py SITE_PACKAGES HOST`.

It is compiled on every call, so it stays tiny.
"""

import sys

if __name__ == "__main__":
    sys.path += __file__[: -len("/secretgate/hook/launch.py")], sys.argv[1]
    from secretgate.hook.entry import main

    main(sys.argv[2])
