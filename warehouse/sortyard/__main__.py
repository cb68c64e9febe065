from sortyard.cli import main

main()
