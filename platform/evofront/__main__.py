from evofront.cli.main import main

main()
