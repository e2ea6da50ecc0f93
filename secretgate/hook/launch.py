# What a host starts: python -I -S launch.py SITE_PACKAGES HOST. It is compiled on every call.
import sys
from _frozen_importlib_external import SourceFileLoader

if __name__ == "__main__":
    sys.path += __file__[:-26], sys.argv[1]  # the folder that holds secretgate/hook/launch.py
    path = __file__[:-9] + "quick_import.py"
    exec(SourceFileLoader("", path).get_code("") or "", {"__name__": "quick", "__file__": path})
    from secretgate.hook.entry import main

    main(sys.argv[2])
