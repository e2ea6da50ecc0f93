from secretgate.cli import main

raise SystemExit(main())
