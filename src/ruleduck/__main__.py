from ruleduck.cli.main import main

main()
