from stylebridge.bridge.cli import main

main(prog_name="stylebridge")
