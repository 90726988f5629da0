"""`herbscan-window`: herbscan for a menu entry or a kiosk, where an error printed to a terminal would go unseen."""

from herbscan.appliance import cli


def main() -> None:
    try:
        cli.main()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            from herbscan.appliance.qt.application import show_refusal

            show_refusal(stop.code)
        raise
