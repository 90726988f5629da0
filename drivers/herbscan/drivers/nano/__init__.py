"""TI DLP NIRscan Nano and InnoSpectra modules over a UART."""
