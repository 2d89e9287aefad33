from lrcourse.cli import main

raise SystemExit(main())
