from axkit.cli.app import main

main()
