from pricedawn.cli.app import main

main()
