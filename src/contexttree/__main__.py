from contexttree.cli import run

run()
