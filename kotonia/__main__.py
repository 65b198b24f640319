from kotonia.cli.main import main

main()
