from ringside._program import main

main()
