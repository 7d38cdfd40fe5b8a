from airahead.cli import main

main()
