from axcheck.cli import main

main()
