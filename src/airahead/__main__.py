from airahead.cli import program

program()
