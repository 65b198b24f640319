from kotonia.cli.app import main

main()
