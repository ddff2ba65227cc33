from supergat.cli import main

main()
