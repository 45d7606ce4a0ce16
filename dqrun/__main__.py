from dqrun._cli import main

main()
