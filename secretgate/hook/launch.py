# What a host starts: python -I -S launch.py SITE_PACKAGES HOST. Installed entries name this path.
import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__[:-14] + "startup")
    __import__("bundle").launch_hook()
